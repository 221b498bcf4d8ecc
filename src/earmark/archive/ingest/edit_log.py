"""A recording's segments and edits, read from the database for a rebase, and the rebased edits written back."""

from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Postfix, Prefix

from earmark.archive.documents import words_within
from earmark.archive.ingest.rebase import LoggedEdit
from earmark.archive.review.retime import with_passage
from earmark.archive.storage.corrections import EditRow
from earmark.archive.storage.store import Store
from earmark.archive.storage.utterances import Document
from earmark.transcript import Word


def read_log(store: Store, recording: int) -> tuple[list[Document], list[LoggedEdit]]:
    """Return the segments as their file gave them, and every edit since, the oldest first."""
    segments = store.segments.documents(recording)
    places = {number: place for place, number in enumerate(segments)}
    latest: dict[int, Sequence[Word]] = dict(store.segments.corrected_words(recording))
    edits = []
    for row in store.corrections.edits_of(recording):
        original = segments[row.segment].words
        before, after = original if row.words_before is None else row.words_before, latest.get(row.segment, original)
        if row.undone:
            texts = row.new_text.split(" ") if row.new_text else []
            after = with_passage(before, words_within(before, row.start, row.end), texts, row.start, row.end)
        else:
            latest[row.segment] = before
        edits.append(
            LoggedEdit(row.correction, places[row.segment], row.start, row.end, before, after, row.undone, row.gain)
        )
    return list(segments.values()), edits[::-1]


def write_log(store: Store, segments: Mapping[int, int], edits: Sequence[LoggedEdit]) -> None:
    """Record the edits, and apply those that are not undone. `segments` maps an edit's index to a segment's id."""
    for edit in edits:
        row = EditRow(edit.correction, segments[edit.segment], edit.start, edit.end, *_passage_texts(edit), edit.gain)
        if edit.undone:
            row = row._replace(undone=True, words_before=edit.before)
        store.corrections.add_edit(row, edit.after, [(edit.start, edit.end)])


def _passage_texts(edit: LoggedEdit) -> tuple[str, str]:
    """Return the passage's text before the edit and after it, widened to cover every word that changed."""
    before, after = ([word.text for word in words] for words in (edit.before, edit.after))
    part = words_within(edit.before, edit.start, edit.end)
    first = min(part.start, Prefix.similarity(before, after))
    rest = min(len(before) - part.stop, Postfix.similarity(before[first:], after[first:]))
    return " ".join(before[first : len(before) - rest]), " ".join(after[first : len(after) - rest])
