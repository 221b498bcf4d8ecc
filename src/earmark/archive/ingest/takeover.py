"""Deciding whether a typed or an uploaded text may take the place of a recording's text from another file.

Such a text is often an export that someone has edited. Nothing says which corrections it already had, so a merge could
not tell its own changes from theirs.
"""

from pathlib import Path

from earmark.archive.ingest.inputs import is_typed
from earmark.archive.ingest.packed import Packed
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.store import Store
from earmark.errors import ConflictError


def require_uncorrected(store: Store, old: FileRow, path: Path) -> None:
    """An undone correction counts too, since an export from before the undo would bring it back."""
    if store.corrections.any_in(old.id):
        problem = (
            f"{path}: cannot replace the text of '{old.name}', which has been corrected in the archive; make these "
            "changes in the review page, or add this text with a copy of its audio to get a separate recording"
        )
        raise ConflictError(problem, "text-has-corrections", name=path.name, recording=old.name)


def require_replaceable(store: Store, old: FileRow, path: Path, new: Packed) -> None:
    """Refuse a text that would be merged blindly with corrections, or that would only erase earmark's doubts."""
    is_own_text, is_uploaded = old.source == old.audio, store.folder.holds(path)
    if path in (old.source, new.description.audio) or not (is_uploaded or (is_own_text and is_typed(path))):
        return
    require_uncorrected(store, old, path)
    if is_uploaded and is_own_text:
        own = store.segments.documents(old.id).values()
        speakers = {utterance.speaker for segment in new.segments for utterance in segment.utterances}
        is_same = new.texts == [word.text for segment in own for word in segment.words]
        if is_same and speakers <= {None, *store.speakers.names(old.id)}:
            problem = f"{path}: is earmark's uncorrected transcript of {old.source.name}"
            raise ConflictError(problem, "own-text", name=path.name, audio=old.source.name)
