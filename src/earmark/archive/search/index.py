"""The search index, which Tantivy keeps beside the archive. It can be deleted, since it is built from the database.

Its stamp is the position in the database's change log up to which it is current.

The text of a segment that has speakers is indexed a second time, in fields whose names start with `said_`. There each
token or term is tagged with its speaker. The field `guesses` has the entries for sounds and for alternatives.
"""

import threading
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

import tantivy

from earmark.archive.search.index_folder import IndexFolder
from earmark.archive.storage.changes import LogPosition
from earmark.archive.storage.segments import IndexRow
from earmark.archive.storage.speakers import speaker_key
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.system.console import tracked

T = TypeVar("T")

PHRASE_REACH = 8
"""A segment is indexed with the tokens that follow it, so that this many in a row are found wherever they start."""

_WRITER_HEAP_BYTES = 100_000_000
_MOST_RECORDINGS_WITHOUT_PROGRESS = 20
_PHRASE_FIELDS = "tokens", "written", "said_tokens", "said_written"


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("segment", indexed=True, fast=True)
    builder.add_integer_field("recording", indexed=True)
    for name in ("terms", "said_terms", "guesses", "speakers", *_PHRASE_FIELDS):
        kept = "position" if name in _PHRASE_FIELDS else "freq" if name.endswith("terms") else "basic"
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=kept)
    return builder.build()


SCHEMA = _schema()


@lru_cache(maxsize=1024)
def speaker_tag(name: str | None) -> str:
    """Return what goes before a speaker's tokens. Two names may share a tag, so a match is only a candidate."""
    return f"{zlib.crc32(speaker_key(name or '').encode()):x}/"


def _texts(row: IndexRow) -> dict[str, str]:
    texts = {"tokens": row.tokens, "terms": row.terms, "written": row.written, "guesses": row.guess_entries}
    said = row.by_speaker()
    texts["speakers"] = " ".join({speaker_tag(speaker) for speaker, _ in said[0]})
    for field, runs in zip(("said_tokens", "said_terms", "said_written"), said, strict=True):
        tagged = ((f" {speaker_tag(speaker)}", items) for speaker, items in runs if items)
        texts[field] = "".join(tag + tag.join(items) for tag, items in tagged)
    return texts


class Index:
    """Every lookup first catches up with the database, so whatever was committed is found, by any program.

    A user who may not write to the folder uses it while it is current, and otherwise gets an index in memory.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, IndexFolder(store.path)
        self._index: tantivy.Index | None = None
        self._stamp: LogPosition | None = None
        self._in_memory = False
        self._lock = threading.Lock()

    def consult(self, ask: Callable[[tantivy.Searcher], T], *, with_corrections: bool = True) -> T:
        """Run `ask` on a searcher. If it fails, verify every file and retry: a disk can damage a file unnoticed."""
        try:
            return ask(self.searcher(with_corrections=with_corrections))
        except BaseException as error:  # A Rust panic is not an Exception, and its class cannot be imported.
            if not isinstance(error, ValueError | EarmarkError) and type(error).__name__ != "PanicException":
                raise
        with self._lock:
            self._index = None
            self._folder.distrust()
        return ask(self.searcher())

    def searcher(self, *, with_corrections: bool = True) -> tantivy.Searcher:
        """Return a current searcher. Without `with_corrections`, recent corrections may be missing from it."""
        with self._lock:
            intact = self._in_memory or self._folder.untouched()
            if self._index is None or not intact or not self._is_current(with_corrections):
                try:
                    self._index = self._open_read_only() if self._store.read_only else self._update_on_disk()
                except ValueError as error:  # Tantivy reports every failure this way.
                    self._index = None
                    problem = f"cannot write the search index in {self._folder.path} ({error})"
                    raise EarmarkError(f"{problem}; the archive itself is safe") from error
            return self._index.searcher()

    def _is_current(self, with_corrections: bool) -> bool:
        if with_corrections or self._stamp is None:
            return self._stamp == self._store.changes.latest()
        return self._store.changes.only_corrected_since(self._stamp)

    def _open_read_only(self) -> tantivy.Index:
        if self._in_memory and self._index and self._stamp and self._can_update(self._stamp):
            return self._updated(self._index, self._stamp)
        index, self._stamp = self._opened()
        self._in_memory = index is None or self._stamp != self._store.changes.latest()
        return self._updated(tantivy.Index(SCHEMA), None) if index is None or self._in_memory else index

    def _update_on_disk(self) -> tantivy.Index:
        """The stamp is written last, so after a kill at any point the index is either whole or built again."""
        with self._folder.locked():
            index, self._stamp = self._opened()
            if index is None or self._stamp is None or not self._can_update(self._stamp):
                self._index = index = None  # Windows cannot delete files that are in use
                self._folder.clear()
                index = self._updated(tantivy.Index(SCHEMA, str(self._folder.files), reuse=False), None)
            elif self._stamp != self._store.changes.latest():
                self._updated(index, self._stamp)
            assert self._stamp is not None
            self._folder.seal(self._stamp)
        return index

    def _opened(self) -> tuple[tantivy.Index | None, LogPosition | None]:
        """Return the index on the disk and its stamp, or two Nones if it is missing or damaged."""
        if stamp := self._folder.stamp():
            with suppress(ValueError):
                index = tantivy.Index.open(str(self._folder.files))
                index.config_reader("manual")
                return index, stamp
        return None, None

    def _can_update(self, stamp: LogPosition) -> bool:
        """Whether an update will do. A restored backup needs a rebuild, as does erased text, which Tantivy retains."""
        return self._store.changes.has(stamp) and not self._store.changes.erased_since(stamp)

    def _updated(self, index: tantivy.Index, since: LogPosition | None) -> tantivy.Index:
        """Recordings are read one at a time, so that no writer waits. What changes meanwhile is replayed next time."""
        index.config_reader("manual")
        writer, latest = index.writer(_WRITER_HEAP_BYTES, 1), self._store.changes.latest()
        changed = self._store.changes.since(since)
        many = len(changed) > _MOST_RECORDINGS_WITHOUT_PROGRESS
        for recording, segments in tracked(changed.items(), "Indexing") if many else changed.items():
            if since and None in segments:
                writer.delete_documents_by_term("recording", recording)
            for segment, document in self._documents(recording, segments):
                if None not in segments:
                    writer.delete_documents_by_term("segment", segment)
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._stamp = latest
        return index

    def _documents(self, recording: int, changed: Collection[int | None]) -> Iterator[tuple[int, tantivy.Document]]:
        """Return documents for the changed segments (None means all) and for those indexed with tokens of theirs."""
        found: list[tuple[int, tantivy.Document]] = []
        following, distance = {field: list[str]() for field in _PHRASE_FIELDS}, PHRASE_REACH
        for row in self._store.segments.to_index(recording):
            segment, texts = row.segment, _texts(row)
            openings = {field: texts[field].split(None, PHRASE_REACH)[: PHRASE_REACH - 1] for field in following}
            if None in changed or segment in changed or distance < PHRASE_REACH - 1:
                texts |= {field: " ".join([texts[field], *more]) for field, more in following.items()}
                document = tantivy.Document(**{field: text for field, text in texts.items() if text})
                document.add_integer("segment", segment)
                document.add_integer("recording", recording)
                found.append((segment, document))
            distance = 0 if segment in changed else distance + min(len(openings["tokens"]), len(openings["written"]))
            for field, more in following.items():
                more[:] = (openings[field] + more)[: PHRASE_REACH - 1]
        return reversed(found)
