"""An archive as a page shows it, in parts small enough to come at once whatever its size."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from earmark.archive.catalogue import recordings
from earmark.archive.records import Entry, Recording
from earmark.archive.store import Store
from earmark.transcript import Seconds

Order = Literal["weakest", "name"]

PAGE = 40

_CONTEXT = 12
_TEXT = "(SELECT coalesce(group_concat(json_extract(value, '$[0]'), ' '), '') FROM json_each({}))"


@dataclass(frozen=True, slots=True)
class Overview:
    count: int
    seconds: Seconds
    indexability: float | None
    matching: int
    recordings: list[Recording]


@dataclass(frozen=True, slots=True)
class Line:
    """A segment without its words' times."""

    segment: int
    start: Seconds
    end: Seconds
    indexability: float | None
    text: str


def overview(store: Store, containing: str, order: Order, page: int) -> Overview:
    match, by = "WHERE instr(fold(name), fold(?))", "indexability NULLS LAST, " * (order != "name") + "fold(name), name"
    with store.reading():
        count, seconds, indexability = store.rows(
            "SELECT count(*), total(seconds), sum(indexability * segments) / sum(segments) FROM recordings"
        )[0]
        matching = store.value(f"SELECT count(*) FROM recordings {match}", containing)
        shown = recordings(store, f"{match} ORDER BY {by} LIMIT ? OFFSET ?", containing, PAGE, page * PAGE)
    return Overview(count, seconds, indexability, matching, shown)


def recording(store: Store, name: str) -> Recording:
    with store.reading():
        return recordings(store, "WHERE id = ?", store.recording_id(name))[0]


def audible(store: Store, names: Iterable[str]) -> list[str]:
    return [name for name in names if recording(store, name).audible]


def lines(store: Store, name: str) -> list[Line]:
    query = f"""SELECT s.id, s.start, s.end, f.indexability, {_TEXT.format("coalesce(s.words, s.original)")}
        FROM segments s LEFT JOIN forecasts f ON f.segment = s.id WHERE s.recording = ? ORDER BY s.start, s.id"""
    return [Line(*row) for row in store.rows(query, store.recording_id(name))]


def original_text(store: Store, segment: int) -> str:
    return str(store.value(f"SELECT {_TEXT.format('original')} FROM segments WHERE id = ?", segment) or "")


def surroundings(store: Store, entry: Entry) -> tuple[str, str]:
    """The last words of the segment before, and the first of the one after."""
    query = f"""SELECT {_TEXT.format("coalesce(words, original)")} FROM segments
        WHERE recording = ?1 AND id != ?2 AND start {{}} ?3 ORDER BY start {{}} LIMIT 1"""
    values = store.recording_id(entry.recording), entry.segment, entry.start
    before, after = (
        (store.value(query.format(*side), *values) or "").split() for side in (("<", "DESC"), (">", "ASC"))
    )
    return " ".join(before[-_CONTEXT:]), " ".join(after[:_CONTEXT])
