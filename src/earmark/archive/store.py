"""The archive's SQLite database: its layout, and how words are kept in it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from earmark.archive.migrations import MIGRATIONS
from earmark.archive.records import Entry
from earmark.database import Database, Kind
from earmark.errors import EarmarkError
from earmark.text.words import fold
from earmark.transcript import Alternative, Gap, Seconds, Segment, Transcript, Word

_LAYOUT = """
CREATE TABLE recordings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  source BLOB, part TEXT,  -- the file, and which of its recordings
  size INTEGER, modified INTEGER, digest TEXT,  -- of that file; a size of -1 says that it now holds something else
  audio BLOB, language TEXT, gaps TEXT,
  seconds REAL, segments INTEGER NOT NULL DEFAULT 0, terms INTEGER NOT NULL DEFAULT 0,
  forecast_among INTEGER,  -- the archive's size in segments when this was last predicted; NULL if never
  indexability REAL, corrected INTEGER NOT NULL DEFAULT 0,
  predicted_damage REAL NOT NULL DEFAULT 0, profile TEXT NOT NULL DEFAULT '[]',
  origin TEXT, tracks TEXT NOT NULL DEFAULT '[]',
  outdated INTEGER NOT NULL DEFAULT 0  -- whether the next `add` must read the file again, changed or not
);
CREATE INDEX recordings_by_source ON recordings (source);
CREATE INDEX recordings_by_size ON recordings (size);
CREATE INDEX recordings_by_audio ON recordings (audio);
CREATE INDEX recordings_totals ON recordings (forecast_among, segments, terms, predicted_damage);

CREATE TABLE segments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  version INTEGER NOT NULL DEFAULT 0, start REAL NOT NULL, end REAL NOT NULL, speaker TEXT, language TEXT NOT NULL,
  checked TEXT NOT NULL DEFAULT '[]',
  tokens TEXT NOT NULL, terms TEXT NOT NULL,  -- what the search index is built from
  words TEXT,  -- NULL until it is corrected
  original TEXT NOT NULL,
  written TEXT NOT NULL DEFAULT ''  -- for the index too: the tokens as they are written
);
CREATE INDEX segments_by_recording ON segments (recording, start, language);

CREATE TABLE corrections (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, seconds REAL NOT NULL, undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE edits (
  correction INTEGER NOT NULL REFERENCES corrections, segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
  version INTEGER NOT NULL,  -- the one that it made
  start REAL NOT NULL, end REAL NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, gain REAL NOT NULL,
  words_before TEXT, checked_before TEXT NOT NULL
);
CREATE INDEX edits_by_correction ON edits (correction);
CREATE INDEX edits_by_segment ON edits (segment);

CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);

-- What follows can be worked out again from what precedes.
CREATE TABLE terms (term TEXT PRIMARY KEY, holding INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE languages (code TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE forecasts (
  segment INTEGER PRIMARY KEY REFERENCES segments ON DELETE CASCADE, recording INTEGER NOT NULL,
  start REAL NOT NULL, end REAL NOT NULL, predicted REAL NOT NULL, indexability REAL NOT NULL,
  lesson TEXT,  -- once it is checked: the errors expected and found, among its words and in its pauses
  sounds TEXT NOT NULL, slots BLOB NOT NULL
);
CREATE INDEX forecasts_by_recording ON forecasts (recording, start, end, indexability, lesson);
CREATE INDEX forecasts_by_indexability ON forecasts (indexability);
CREATE TABLE passages (
  segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE, start REAL NOT NULL, end REAL NOT NULL,
  recording INTEGER NOT NULL, wordless INTEGER NOT NULL, damage REAL NOT NULL, rate REAL NOT NULL,
  PRIMARY KEY (segment, start, end)
) WITHOUT ROWID;
CREATE INDEX passages_by_rate ON passages (recording, wordless, rate DESC);
CREATE TABLE queues (  -- a recording has one for its words and one for its pauses, and they learn apart
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, wordless INTEGER NOT NULL,
  factor REAL NOT NULL, urgency REAL, PRIMARY KEY (recording, wordless)
) WITHOUT ROWID;
CREATE INDEX queues_by_urgency ON queues (urgency, factor);
CREATE TABLE changes (  -- what the search index has to catch up with
  serial INTEGER PRIMARY KEY AUTOINCREMENT, nonce INTEGER NOT NULL DEFAULT (random()),
  recording INTEGER NOT NULL, segment INTEGER,
  erases INTEGER NOT NULL DEFAULT 0  -- whether text went, which must then leave the index's files too
);
"""
_KIND = Kind("an earmark archive", application=0x6561726D, layout=_LAYOUT, migrations=MIGRATIONS)

ENTRY = """
SELECT r.name, s.id, s.version, s.start, s.end, coalesce(s.words, s.original), s.language, s.speaker, f.indexability,
  s.checked
FROM segments s JOIN recordings r ON r.id = s.recording LEFT JOIN forecasts f ON f.segment = s.id
"""

NAMESAKES = "name = ?1 OR name BETWEEN ?1 || '-' AND ?1 || '-:'"
"""The recordings of a name, with those that were numbered because it was taken."""


class Store(Database):
    def __init__(self, path: Path, *, create: bool, durable: bool = True) -> None:
        if not create and not os.path.lexists(path):
            raise EarmarkError(f"{path}: no such archive; `earmark archive add` makes one")
        super().__init__(path, _KIND, durable=durable)
        self._database.create_function("fold", 1, fold, deterministic=True)

    def recording_id(self, name: str) -> int:
        """Case and accents may differ from the recording's, where that leaves only one."""
        typed = name.encode(errors="replace").decode()
        found = self.rows("SELECT id FROM recordings WHERE name = ?", typed)
        if len(found := found or self.rows("SELECT id FROM recordings WHERE fold(name) = ?", fold(typed))) != 1:
            raise EarmarkError(f"{self.path}: has no recording named '{name}'; `earmark archive list` names them")
        return int(found[0][0])

    def recording_name(self, name: str) -> str:
        """As the archive writes it."""
        return str(self.value("SELECT name FROM recordings WHERE id = ?", self.recording_id(name)))

    def has_corrections(self, recording: int) -> bool:
        return bool(self.value("SELECT 1 FROM segments WHERE recording = ? AND checked != '[]' LIMIT 1", recording))

    def entry(self, segment: int) -> Entry:
        if not 0 <= segment < 1 << 63 or not (rows := self.rows(f"{ENTRY} WHERE s.id = ?", segment)):
            raise EarmarkError(f"{self.path}: has no segment {segment}; its recording was removed or added anew")
        return entry_of(rows[0])

    def entry_after(self, segment: int) -> Entry | None:
        """The next segment of the same recording."""
        rows = self.rows(
            f"""{ENTRY} WHERE s.recording = (SELECT recording FROM segments WHERE id = ?1)
            AND (s.start, s.id) > (SELECT start, id FROM segments WHERE id = ?1) ORDER BY s.start, s.id LIMIT 1""",
            segment,
        )
        return entry_of(rows[0]) if rows else None

    def entries(self, recording: int) -> list[Entry]:
        return list(map(entry_of, self.rows(f"{ENTRY} WHERE s.recording = ? ORDER BY s.start, s.id", recording)))

    def original(self, recording: int) -> "Original":
        with self.reading():
            found = self.rows("SELECT language, gaps, origin FROM recordings WHERE id = ?", recording)
            language, gaps, origin = found[0] if found else (None, "[]", None)
            query = "SELECT id, start, end, original, speaker, language FROM segments WHERE recording = ?"
            return Original(recording, language, gaps, origin, self.rows(f"{query} ORDER BY start, id", recording))


class Original:
    """A recording before any correction, still packed: cheap to send to another process."""

    def __init__(self, recording: int, language: str | None, gaps: str, origin: str | None, rows: list[Any]) -> None:
        self.recording, self.segments = recording, [row[0] for row in rows]
        self._language, self._gaps, self._origin, self._rows = language, gaps, origin, rows

    def transcript(self) -> Transcript:
        segments = (Segment(start, end, unpack_words(words), *rest) for _, start, end, words, *rest in self._rows)
        gaps = tuple(Gap(*gap) for gap in json.loads(self._gaps))
        return Transcript(self._language, tuple(segments), gaps, self._origin)


def entry_of(row: Sequence[Any]) -> Entry:
    name, number, version, start, end, packed, language, speaker, indexability, checked = row
    words, spans = unpack_words(packed), unpack_stretches(checked)
    if spans and words:  # a word typed into the pause that follows makes the segment longer
        start, end = min(start, words[0].start), max(end, words[-1].end)
    return Entry(name, number, version, start, end, words, language, speaker, indexability, spans)


def pack(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pack_words(words: Sequence[Word]) -> str:
    """As JSON: each word's text, start, end and confidence and, if it has either, its doubt and its alternatives."""
    return pack([
        [w.text, w.start, w.end, w.confidence, w.doubtful, [[a.text, a.probability] for a in w.alternatives]]
        if w.doubtful or w.alternatives
        else [w.text, w.start, w.end, w.confidence]
        for w in words
    ])  # fmt: skip


def unpack_words(packed: str) -> tuple[Word, ...]:
    return tuple([
        Word(*w) if len(w) == 4 else Word(w[0], w[1], w[2], w[3], w[4], tuple(Alternative(*other) for other in w[5]))
        for w in json.loads(packed)
    ])  # fmt: skip


def unpack_texts(packed: str) -> list[str]:
    """The words' texts alone, which is much quicker than `unpack_words`."""
    return [word[0] for word in json.loads(packed)]


def unpack_stretches(packed: str) -> tuple[tuple[Seconds, Seconds], ...]:
    return tuple(map(tuple, json.loads(packed)))


def as_path(stored: bytes) -> Path:
    """Paths are kept as bytes, since a file's name need not be text."""
    return Path(os.fsdecode(stored))
