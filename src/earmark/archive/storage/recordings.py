"""The archive's recordings: their names, their descriptions and their totals."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from earmark.archive.records import Recording
from earmark.archive.storage.copies import Copies
from earmark.archive.storage.own_folder import OwnFolder
from earmark.archive.storage.packing import pack
from earmark.archive.storage.renamings import Renamings
from earmark.archive.storage.whereabouts import Whereabouts
from earmark.errors import EarmarkError
from earmark.system.database import Database, Table
from earmark.text.words import fold
from earmark.transcript import Gap, Seconds

Order = Literal["weakest", "name"]

_NAME_CONTAINS = "WHERE instr(fold(name), fold(?))"
_SAME_RECOGNISER = "(origin, language) IS (SELECT origin, language FROM recordings WHERE id = ?1)"
_MOST_NAMES_LISTED = 20


def calibrated(indexability: str) -> str:
    """Return the SQL that moves a stored indexability by its recording's `odds`. Neither 0 nor 1 moves."""
    return f"round({indexability} / ({indexability} + odds * (1 - {indexability})), 4)"


_INDEXABILITY, _STEP = calibrated("indexability"), calibrated("(value / 100.0)")
_PROFILE = f"(SELECT json_group_array(CAST(round(100 * {_STEP}) AS INTEGER)) FROM json_each(profile))"


def listed(names: Sequence[str]) -> str:
    """Write names for an error message, which shows only the first ones."""
    more = len(names) - _MOST_NAMES_LISTED
    return ", ".join(f"'{name}'" for name in names[:_MOST_NAMES_LISTED]) + f" and {more:,} more" * (more > 0)


class Description(NamedTuple):
    audio: Path | None = None
    language: str | None = None
    gaps: tuple[Gap, ...] = ()
    origin: str | None = None
    tracks: tuple[int, ...] = ()


class RecordingSize(NamedTuple):
    id: int
    name: str
    segments: int


class Totals(NamedTuple):
    segments: int
    terms: int
    damage: float
    """The search damage that was predicted before any correction."""


class Evidence(NamedTuple):
    """How a recording's checked passages differed from their prediction."""

    recording: int
    missed: float
    """Over the words that were wrong, the sum of their predicted chances of being right."""
    feared: float
    """Over the words that were right, the sum of their predicted chances of being wrong."""


@dataclass(frozen=True, slots=True)
class Overview:
    count: int
    seconds: Seconds
    indexability: float | None
    matching: int
    recordings: list[Recording]


class Recordings(Table):
    def __init__(self, database: Database, folder: OwnFolder) -> None:
        super().__init__(database)
        self._packed, self._path = folder.packed, folder.unpacked
        self._archive, self._copies = folder.archive, Copies(database, folder)

    def id_of(self, name: str) -> int:
        """Find a recording by name. Case and accents may differ, as long as only one recording then matches."""
        typed = name.encode(errors="replace").decode()
        found = self._db.rows("SELECT id FROM recordings WHERE name = ?", typed)
        if len(found := found or self._db.rows("SELECT id FROM recordings WHERE fold(name) = ?", fold(typed))) != 1:
            known = f"its recordings are {listed(names)}" if (names := self.names()) else "it is empty"
            if renamed := Renamings(self._db).present_names().get(typed):
                known = f"it is now named '{renamed}'"
            problem = f"{self._db.path}: has no recording named '{name}'; {known}"
            raise EarmarkError(problem, "no-recording", recording=name, renamed=renamed)
        return int(found[0][0])

    def names(self, limit: int = -1) -> list[str]:
        return [name for (name,) in self._db.rows("SELECT name FROM recordings ORDER BY name LIMIT ?", limit)]

    def _select(self, clauses: str, *values: object) -> list[Recording]:
        columns = f"name, source, audio, {_PROFILE}, tracks, language, seconds, segments, {_INDEXABILITY}, corrected"
        rows = self._db.rows(f"SELECT id, size, {columns} FROM recordings {clauses}", *values)
        found, whereabouts = [], Whereabouts(self._archive, self._copies)
        for number, size, name, source, audio, profile, tracks, *rest in rows:
            now = audio and whereabouts.audio(number, self._path(source), size, self._path(audio))
            path = now if source == audio else self._path(source)
            found.append(Recording(name, path, now, *rest, *map(_as_tuple, (profile, tracks))))
        return found

    def all(self) -> list[Recording]:
        return self._select("ORDER BY name")

    def named(self, name: str) -> Recording:
        with self._db.reading():
            return self._select("WHERE id = ?", self.id_of(name))[0]

    def overview(self, containing: str, order: Order, size: int, page: int) -> Overview:
        """Sum up the whole archive, and list one page of the recordings whose name contains that text."""
        columns = f"count(*), total(seconds), sum({_INDEXABILITY} * segments) / sum(segments)"
        query = f"SELECT {columns}, (SELECT count(*) FROM recordings {_NAME_CONTAINS}) FROM recordings"
        by = f"{_INDEXABILITY} NULLS LAST, " * (order != "name") + "fold(name), name"
        with self._db.reading():
            ((count, seconds, indexability, matching),) = self._db.rows(query, containing)
            listed = self._select(f"{_NAME_CONTAINS} ORDER BY {by} LIMIT ? OFFSET ?", containing, size, page * size)
        return Overview(count, seconds, indexability, matching, listed)

    def totals(self) -> Totals:
        columns = "coalesce(sum(segments), 0), coalesce(sum(terms), 0), total(predicted_damage)"
        return Totals(*self._db.rows(f"SELECT {columns} FROM recordings")[0])

    def with_text(self) -> list[RecordingSize]:
        rows = self._db.rows("SELECT id, name, segments FROM recordings WHERE segments > 0 ORDER BY name")
        return list(map(RecordingSize._make, rows))

    def ids(self, names: Sequence[str], segments: Sequence[int]) -> tuple[int, ...]:
        """Return the recordings that have one of these names, or one of these segments."""
        query = """SELECT id FROM recordings WHERE name IN (SELECT value FROM json_each(?))
            UNION SELECT recording FROM segments WHERE id IN (SELECT value FROM json_each(?))"""
        return tuple(number for (number,) in self._db.rows(query, pack(names), pack(segments)))

    def due_for_prediction(self, drift: float | None = None) -> list[RecordingSize]:
        """Return the recordings not yet predicted, or predicted before the archive's size changed by over `drift`."""
        query = "SELECT id, name, segments FROM recordings WHERE forecast_among IS NULL"
        if drift is not None:
            query += f" OR abs(forecast_among / (SELECT total(segments) FROM recordings) - 1) > {drift}"
        return list(map(RecordingSize._make, self._db.rows(query)))

    def description(self, recording: int) -> Description:
        """The description is empty if there is no such recording, or if it has only just been created."""
        query = "SELECT audio, language, coalesce(gaps, '[]'), origin, tracks FROM recordings WHERE id = ?"
        for audio, language, packed_gaps, origin, tracks in self._db.rows(query, recording):
            gaps = tuple(Gap(*gap) for gap in json.loads(packed_gaps))
            return Description(audio and self._path(audio), language, gaps, origin, _as_tuple(tracks))
        return Description()

    def create(self, name: str) -> int:
        return int(self._db.change("INSERT INTO recordings (name) VALUES (?) RETURNING id", name))

    def set_description(self, recording: int, new: Description) -> None:
        """New gaps or a new origin make the recording due to be predicted again."""
        audio, gaps = new.audio and self._packed(new.audio), pack([[gap.start, gap.end] for gap in new.gaps])
        self._db.change(
            """UPDATE recordings SET audio = ?1, language = ?2, gaps = ?3, origin = ?4, tracks = ?5,
            forecast_among = iif(gaps IS ?3 AND origin IS ?4, forecast_among, NULL) WHERE id = ?6""",
            *(audio, new.language, gaps, new.origin, pack(new.tracks), recording),
        )

    def cues(self, recording: int) -> str | None:
        """Return the recording's hand-made subtitles, as JSON."""
        cues: str | None = self._db.value("SELECT cues FROM subtitles WHERE recording = ?", recording)
        return cues

    def set_cues(self, recording: int, cues: str | None) -> None:
        self._db.change("DELETE FROM subtitles WHERE recording = ?", recording)
        if cues is not None:
            self._db.change("INSERT INTO subtitles VALUES (?, ?)", recording, cues)

    def set_size(self, recording: int, seconds: Seconds, segments: int, terms: int) -> None:
        """Record the size of a new text, and forget what was predicted of the old one."""
        self._db.change(
            """UPDATE recordings SET seconds = ?, segments = ?, terms = ?, forecast_among = NULL, indexability = NULL,
            corrected = 0, profile = '[]', missed = 0, feared = 0 WHERE id = ?""",
            *(seconds, segments, terms, recording),
        )

    def set_predicted(self, recording: int, archive_size: int, damage: float) -> None:
        statement = "UPDATE recordings SET forecast_among = ?, predicted_damage = ? WHERE id = ?"
        self._db.change(statement, archive_size, damage, recording)

    def set_indexability(self, recording: int, mean: float, profile: Sequence[int | None], corrected: int) -> None:
        statement = "UPDATE recordings SET indexability = ?, profile = ?, corrected = ? WHERE id = ?"
        self._db.change(statement, mean, pack(profile), corrected, recording)

    def set_evidence(self, evidence: Evidence) -> None:
        self._db.change("UPDATE recordings SET missed = ?2, feared = ?3 WHERE id = ?1", *evidence)

    def one_of_each_recogniser(self, among: Iterable[int]) -> list[int]:
        """Recordings count as one recogniser's if they have the same origin and language."""
        query = (
            """SELECT min(id) FROM recordings WHERE id IN (SELECT value FROM json_each(?)) GROUP BY origin, language"""
        )
        return [number for (number,) in self._db.rows(query, pack(list(among)))]

    def evidence(self, like: int) -> list[Evidence]:
        """Return that of each checked recording which has the same recogniser as this one."""
        query = f"SELECT id, missed, feared FROM recordings WHERE missed + feared > 0 AND {_SAME_RECOGNISER}"
        return list(map(Evidence._make, self._db.rows(query, like)))

    def set_odds(self, like: int, unchecked: float, checked: Mapping[int, float]) -> None:
        statement = f"UPDATE recordings SET odds = ?2 WHERE odds != ?2 AND missed + feared = 0 AND {_SAME_RECOGNISER}"
        self._db.change(statement, like, unchecked)
        self._db.change_many("UPDATE recordings SET odds = ?2 WHERE id = ?1 AND odds != ?2", checked.items())

    def delete(self, recording: int) -> None:
        self._db.change("DELETE FROM recordings WHERE id = ?", recording)


def _as_tuple(packed: str) -> tuple[Any, ...]:
    return tuple(json.loads(packed))
