"""The search index: Tantivy, in a folder beside the archive. It follows the database, and can always be deleted."""

import json
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import tantivy
from filelock import FileLock
from tantivy import Occur
from tantivy import Query as Search

from earmark.archive.ranking import Query
from earmark.archive.store import Store
from earmark.errors import EarmarkError
from earmark.files import explaining, write_whole

_SAME_SCORE = 5e-7  # Tantivy sums in single precision and in no fixed order
_MOST_TIES = 4096
_HEAP = 100_000_000
_ROWS = (
    "SELECT s.id, s.recording, s.terms, s.tokens, f.sounds FROM segments s LEFT JOIN forecasts f ON f.segment = s.id"
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("segment", indexed=True, fast=True)
    builder.add_integer_field("recording", indexed=True)
    for name, kept in (("terms", "freq"), ("tokens", "position"), ("sounds", "freq")):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=kept)
    return builder.build()


class Index:
    """Every lookup first catches up with the database, so whatever was committed is found, by any program."""

    def __init__(self, store: Store) -> None:
        self._store, self._schema = store, _schema()
        self._folder: Path | None = Path(f"{store.path.resolve()}-index")
        self._index: tantivy.Index | None = None
        self._stamp: list[int] | None = None
        self._lock = threading.Lock()

    def ranked(self, readings: Sequence[Query], limit: int) -> list[tuple[int, float]]:
        """The best segments for any of a query's readings, with their scores. A tie goes to the earlier segment."""
        clauses = [(Occur.Should, clause) for reading in readings for clause in self._clauses(reading)]
        searcher, search, wanted = self.searcher(), Search.boolean_query(clauses), limit + 8
        while True:
            found = self._found(searcher, search, wanted)
            if len(found) < wanted or found[-1][1] < found[limit - 1][1] or wanted > _MOST_TIES:
                return sorted(found, key=lambda hit: (-hit[1], hit[0]))[:limit]
            wanted *= 8

    def holding(self, phrase: Sequence[str], recording: int, limit: int) -> list[int]:
        return self._nearest_first(self._phrase(phrase), recording, limit)

    def sounding(self, weighted: dict[str, float], recording: int, limit: int) -> list[int]:
        """The segments whose doubtful words have any of these skeletons of sound, the weightiest first."""
        clauses = [
            (Occur.Should, Search.boost_query(Search.term_query(self._schema, "sounds", key, "freq"), weight))
            for key, weight in weighted.items()
        ]
        return self._nearest_first(Search.boolean_query(clauses), recording, limit)

    def _nearest_first(self, search: Search, recording: int, limit: int) -> list[int]:
        """Up to `limit` segments of that recording, and as many of any."""
        searcher, here = self._recent(), Search.term_query(self._schema, "recording", recording, "basic")
        searches = Search.boolean_query([(Occur.Must, here), (Occur.Must, search)]), search
        return list(dict.fromkeys(segment for own in searches for segment, _ in self._found(searcher, own, limit)))

    def _clauses(self, query: Query) -> list[Search]:
        terms = [Search.term_query(self._schema, "terms", term, "freq") for term in query.terms]
        if not query.phrases:
            return terms
        phrases = [Search.boost_query(self._phrase(phrase), 0.0 if terms else 1.0) for phrase in query.phrases]
        return [Search.boolean_query([(Occur.Must, p) for p in phrases] + [(Occur.Should, t) for t in terms])]

    def _phrase(self, tokens: Sequence[str]) -> Search:
        if len(tokens) == 1:
            return Search.term_query(self._schema, "tokens", tokens[0], "freq")
        return Search.phrase_query(self._schema, "tokens", [*tokens])

    @staticmethod
    def _found(searcher: tantivy.Searcher, search: Search, limit: int) -> list[tuple[int, float]]:
        hits = searcher.search(search, limit, count=False).hits
        segments = searcher.fast_field_values("segment", [address for _, address in hits])
        found: list[tuple[int, float]] = []
        for segment, (score, _) in zip(segments, hits, strict=True):
            tied = found and found[-1][1] - score <= _SAME_SCORE * score
            found.append((int(segment or 0), found[-1][1] if tied else score))
        return found

    def _recent(self) -> tantivy.Searcher:
        """Offers follow a correction at once, and skip what is corrected, so they need not wait for its indexing."""
        index, stamp = self._index, self._stamp
        if index is None or stamp is None:
            return self.searcher()
        added = self._store.value("SELECT count(*) FROM changes WHERE serial > ? AND segment IS NULL", stamp[0])
        return self.searcher() if added else index.searcher()

    def searcher(self) -> tantivy.Searcher:
        with self._lock:
            latest = self._latest()
            if self._index is None or self._stamp != latest:
                try:
                    self._index = self._caught_up(latest)
                except ValueError as error:  # how Tantivy reports every failure
                    self._index = None
                    raise EarmarkError(
                        f"cannot write the search index in {self._folder} ({error}); the archive itself is safe"
                    ) from error
            return self._index.searcher()

    def _latest(self) -> list[int]:
        rows = self._store.rows("SELECT serial, nonce FROM changes ORDER BY serial DESC LIMIT 1")
        return list(rows[0]) if rows else [0, 0]

    def _caught_up(self, latest: list[int]) -> tantivy.Index:
        if self._folder is None or self._store.read_only:
            index, self._stamp = self._opened()
            if index and self._stamp == latest:
                return index
            self._folder = None
            return self._updated(tantivy.Index(self._schema), None)
        with explaining(self._folder), FileLock(self._folder / "earmark.lock"):
            index, self._stamp = self._opened()
            if index and self._stamp == latest:
                return index
            known = "SELECT count(*) FROM changes WHERE serial = ? AND nonce = ?"
            if index and self._stamp and self._store.value(known, *self._stamp):
                with suppress(ValueError):
                    return self._updated(index, self._stamp[0])
            (self._folder / "stamp.json").unlink(missing_ok=True)
            shutil.rmtree(self._folder / "tantivy", ignore_errors=True)
            (self._folder / "tantivy").mkdir(exist_ok=True)
            return self._updated(tantivy.Index(self._schema, str(self._folder / "tantivy"), reuse=False), None)

    def _opened(self) -> tuple[tantivy.Index | None, list[int] | None]:
        """The index on the disk, and the last change that it holds. One that cannot be read is as good as none."""
        if self._folder is None:
            return None, None
        try:
            serial, nonce = json.loads((self._folder / "stamp.json").read_bytes())
            index = tantivy.Index.open(str(self._folder / "tantivy"))
            index.config_reader("manual")
        except (OSError, ValueError, TypeError):
            return None, None
        return index, [serial, nonce]

    def _updated(self, index: tantivy.Index, since: int | None) -> tantivy.Index:
        """The stamp is written last, and replaying changes does no harm, so a kill at any point is mended next time."""
        index.config_reader("manual")
        writer = index.writer(_HEAP, 1)
        with self._store.reading() as database:
            latest = self._latest()
            for row in database.execute(_ROWS) if since is None else _changed(database, writer, since):
                document = tantivy.Document(terms=row[2], tokens=row[3], sounds=row[4] or "")
                document.add_integer("segment", row[0])
                document.add_integer("recording", row[1])
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._stamp = latest
        if self._folder:
            write_whole(self._folder / "stamp.json", json.dumps(self._stamp).encode())
        return index


def _changed(database: sqlite3.Connection, writer: tantivy.IndexWriter, since: int) -> Iterable[sqlite3.Row]:
    """Delete what has changed from the index, and yield it as it now is."""
    changes = database.execute("SELECT DISTINCT recording, segment FROM changes WHERE serial > ?", (since,)).fetchall()
    whole = {recording for recording, segment in changes if segment is None}
    for recording, segment in changes:
        if segment is None:
            writer.delete_documents_by_term("recording", recording)
            yield from database.execute(f"{_ROWS} WHERE s.recording = ?", (recording,))
        elif recording not in whole:
            writer.delete_documents_by_term("segment", segment)
            yield from database.execute(f"{_ROWS} WHERE s.id = ?", (segment,))
