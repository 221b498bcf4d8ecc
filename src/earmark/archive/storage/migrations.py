"""Bringing an archive made by an earlier release to today's format.

A migration works on the tables as they were in its own version, so it uses none of the archive's other SQL.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence

from earmark.system.database import Migration
from earmark.transcript import FILE_ORIGIN


def _to_version_2(database: sqlite3.Connection) -> None:
    """Transcripts gain an origin, and segments their written tokens. Version 1 misread some files and numbers."""
    for table, column in (
        ("recordings", "origin TEXT"),
        ("recordings", "tracks TEXT NOT NULL DEFAULT '[]'"),
        ("recordings", "outdated INTEGER NOT NULL DEFAULT 0"),
        ("segments", "written TEXT NOT NULL DEFAULT ''"),
        ("changes", "erases INTEGER NOT NULL DEFAULT 0"),
    ):
        database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    database.execute("UPDATE recordings SET outdated = source IS NOT audio, origin = 'imported'")
    # Only earmark reports gaps. Only earmark and lattices give alternatives, and a lattice is never JSON.
    database.execute(
        """UPDATE recordings SET origin = ? WHERE source = audio OR gaps != '[]' OR (
          (size < 0 OR lower(CAST(source AS TEXT)) LIKE '%.json%')
          AND EXISTS (SELECT 1 FROM segments WHERE recording = recordings.id AND original LIKE '%,[["%'))""",
        (FILE_ORIGIN,),
    )
    _analyse_again(database)


def _analyse_again(database: sqlite3.Connection) -> None:
    """Recompute every segment's tokens and every term's count, and make the search index be rebuilt."""
    from earmark.archive.documents import document_frequencies, indexed_text
    from earmark.system.console import tracked

    frequencies: Counter[str] = Counter()
    recordings = database.execute("SELECT id FROM recordings").fetchall()
    for (recording,) in tracked(recordings, "Upgrading the archive"):
        query = "SELECT id, language, original, words FROM segments WHERE recording = ?"
        counted = []
        for segment, language, *versions in database.execute(query, (recording,)).fetchall():
            texts = [indexed_text([word[0] for word in json.loads(words)], language) for words in versions if words]
            counted.append(texts[0].terms)
            query = "UPDATE segments SET tokens = ?, terms = ?, written = ? WHERE id = ?"
            database.execute(query, (*texts[-1], segment))
        frequencies.update(document_frequencies(counted))
        length = sum(len(terms.split()) for terms in counted)
        database.execute("UPDATE recordings SET terms = ? WHERE id = ?", (length, recording))
    database.execute("DELETE FROM terms")
    database.executemany("INSERT INTO terms VALUES (?, ?)", sorted(frequencies.items()))
    database.execute("INSERT INTO changes (recording, erases) VALUES (0, 1)")


def _to_version_3(database: sqlite3.Connection) -> None:
    """A segment's one speaker becomes a list of utterances, each with its own."""

    def as_utterances(*fields: object) -> str:
        return json.dumps([fields], ensure_ascii=False)

    database.create_function("as_utterances", 5, as_utterances)
    for statement in (
        """CREATE TABLE speakers (
          recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, name TEXT NOT NULL,
          PRIMARY KEY (recording, name)
        ) WITHOUT ROWID""",
        "INSERT OR IGNORE INTO speakers SELECT recording, speaker FROM segments WHERE speaker IS NOT NULL",
        """UPDATE segments SET speaker = as_utterances(start, end, json_array_length(original), speaker, NULL)
          WHERE speaker IS NOT NULL""",
        "ALTER TABLE segments RENAME COLUMN speaker TO utterances",
        "ALTER TABLE segments ADD COLUMN sizes TEXT",
        "ALTER TABLE recordings ADD COLUMN speakers_given INTEGER",
    ):
        database.execute(statement)


def _to_version_4(database: sqlite3.Connection) -> None:
    """Sounds are indexed in another way, and positions gain their lasting damage, so all is due to be predicted again.

    Until then, as in a read-only archive, all of a position's damage counts as lasting.
    """

    def with_lasting(slots: bytes) -> bytes:
        return b"".join([slots[at : at + 13] + slots[at + 10 : at + 12] for at in range(0, len(slots), 13)])

    database.create_function("with_lasting", 1, with_lasting)
    database.execute("UPDATE forecasts SET sounds = '', slots = with_lasting(slots)")
    database.execute("UPDATE recordings SET forecast_among = NULL")


def _to_version_5(database: sqlite3.Connection) -> None:
    """Corrections may change speakers, and subtitles keep their cues, so the next `add` reads those files again.

    A confirmation no longer counts as repairing damage.
    """
    for statement in (
        "ALTER TABLE recordings ADD COLUMN aligned_audio TEXT",
        "ALTER TABLE segments ADD COLUMN relabelled TEXT",
        "ALTER TABLE corrections ADD COLUMN kind TEXT NOT NULL DEFAULT 'edit'",
        "ALTER TABLE corrections ADD COLUMN request TEXT",
        "CREATE UNIQUE INDEX corrections_by_request ON corrections (request)",
        """CREATE TABLE relabellings (
          correction INTEGER NOT NULL REFERENCES corrections,
          recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
          before TEXT, after TEXT NOT NULL, segment INTEGER, start REAL NOT NULL, end REAL NOT NULL
        )""",
        "CREATE INDEX relabellings_by_correction ON relabellings (correction)",
        "CREATE INDEX relabellings_by_recording ON relabellings (recording)",
        """CREATE TABLE subtitles (
          recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, cues TEXT NOT NULL
        )""",
        "UPDATE recordings SET outdated = 1 WHERE origin = 'subtitles'",
        "UPDATE edits SET gain = 0 WHERE before = after",
    ):
        database.execute(statement)


def _to_version_6(database: sqlite3.Connection) -> None:
    """Checks now move the predictions, and the shipped predictor is new, so all is due to be predicted again.

    Recordings can be renamed, and can have copies of their audio.
    """
    for statement in (
        """CREATE TABLE renamings (correction INTEGER NOT NULL REFERENCES corrections,
          recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
          before TEXT NOT NULL, after TEXT NOT NULL, PRIMARY KEY (correction, recording)) WITHOUT ROWID""",
        """CREATE TABLE copies (recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
          path BLOB NOT NULL, size INTEGER NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (recording, path))""",
        "CREATE INDEX copies_by_path ON copies (path)",
        "ALTER TABLE recordings ADD COLUMN missed REAL NOT NULL DEFAULT 0",
        "ALTER TABLE recordings ADD COLUMN feared REAL NOT NULL DEFAULT 0",
        "ALTER TABLE recordings ADD COLUMN odds REAL NOT NULL DEFAULT 1",
        "ALTER TABLE edits ADD COLUMN whole INTEGER NOT NULL DEFAULT 0",
        "DROP INDEX forecasts_by_indexability",
        "UPDATE forecasts SET lesson = json_insert(lesson, '$[#]', 0, '$[#]', 0) WHERE lesson IS NOT NULL",
        "UPDATE recordings SET forecast_among = NULL",
    ):
        database.execute(statement)


MIGRATIONS: Sequence[Migration] = (_to_version_2, _to_version_3, _to_version_4, _to_version_5, _to_version_6)
