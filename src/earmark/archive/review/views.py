"""What the review page shows of an archive, in parts small enough to load at once whatever the archive's size."""

from collections.abc import Iterable

from earmark.archive.storage.recordings import Order, Overview
from earmark.archive.storage.store import Store
from earmark.formats.write import OUTPUT_FORMATS
from earmark.options import MOST_SPEAKERS
from earmark.text.languages import SUPPORTED_LANGUAGES

PAGE = 40

_MOST_CHOICES = 500


def overview(store: Store, containing: str, order: Order, page: int) -> Overview:
    return store.recordings.overview(containing, order, PAGE, page)


def options() -> dict[str, object]:
    """Return what a user may choose from, to add a recording or to download one."""
    formats = [{"name": row.name, "ending": row.ending} for row in OUTPUT_FORMATS.values()]
    return {"languages": SUPPORTED_LANGUAGES, "most_speakers": MOST_SPEAKERS, "formats": formats}


def recording(store: Store, name: str) -> dict[str, object]:
    with store.reading():
        number, found = store.recordings.id_of(name), store.recordings.named(name)
        files = [found.source, found.audio, *(copy.path for copy in store.copies.of(number))]
        return {
            "recording": found,
            "lines": store.segments.lines(number),
            "speakers": store.speakers.names(number),
            "corrections": store.corrections.count_in(number),
            "uploaded": any(path and store.folder.holds(path) for path in files),
        }


def audible(store: Store, names: Iterable[str]) -> list[str]:
    return [name for name in names if store.recordings.named(name).audible]


def search_choices(store: Store, found: Iterable[str], recording: str | None, speaker: str | None) -> dict[str, object]:
    """Return the recordings and the speakers that a search can be limited to, and the stored names of those chosen.

    A large archive offers only its first names, with the recordings that the search has `found`.
    """
    number = None if recording is None else store.recordings.id_of(recording)
    recording = recording and store.recordings.named(recording).name
    speaker = speaker and store.speakers.named(speaker, number)
    recordings = [*store.recordings.names(_MOST_CHOICES), *found, recording]
    speakers = [*store.speakers.names(number)[:_MOST_CHOICES], speaker]
    return {
        kind: {"chosen": chosen, "names": list(dict.fromkeys(filter(None, names)))}
        for kind, chosen, names in (("recording", recording, recordings), ("speaker", speaker, speakers))
    }
