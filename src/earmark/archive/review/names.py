"""Renaming recordings, and finding and replacing in the names of recordings and of their speakers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from operator import attrgetter
from typing import Literal

from earmark.archive.records import Correction, Replacement
from earmark.archive.review.speakers import apply_relabellings, valid_name
from earmark.archive.storage.relabellings import RelabellingRow
from earmark.archive.storage.renamings import RenamingRow, safe_name
from earmark.archive.storage.speakers import speaker_key
from earmark.archive.storage.store import Store
from earmark.captions.voices import NUMBERED
from earmark.errors import ConflictError, EarmarkError
from earmark.system.files import name_key
from earmark.text.words import printable

_LONGEST_NAME = 200
_BETWEEN_PARTS = r"[\s_.,-]{0,3}"
_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")  # between letters, where it may stand for a space
_ACCENTED = [*map(chr, range(0xC0, 0x180))]
_AT_CAPITAL, _NOWHERE = "(?-i:(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ]))", "(?!)"


def rename_recording(store: Store, recording: str, name: str) -> Correction:
    """The name becomes that of the exported files, so characters that a file's name cannot have are replaced."""
    if not (name := printable(name)) or len(name) > _LONGEST_NAME:
        problem = f"a recording's name must have from 1 to {_LONGEST_NAME} characters"
        raise EarmarkError(problem, "bad-name", limit=_LONGEST_NAME)
    with store.writing():
        old = store.recordings.named(recording).name
        if (new := safe_name(name)) == old:
            raise EarmarkError(f"'{old}' already has that name", "no-change")
        _rename(store, number := store.corrections.create("rename-recording"), [(old, new)])
        return store.corrections.get(number)


def _rename(store: Store, correction: int, names: Sequence[tuple[str, str]]) -> None:
    rows = [RenamingRow(correction, store.recordings.id_of(old), old, new) for old, new in names]
    for row in rows:
        store.renamings.add(row)
    _apply(store, rows)


def _apply(store: Store, rows: Sequence[RenamingRow]) -> None:
    held = {name_key(name): name for name in (store.recordings.names() if rows else ())}
    for row in rows:
        if (taken := held.setdefault(name_key(row.after), row.before)) != row.before:
            raise ConflictError(f"another recording is named '{taken}'", "recording-exists", recording=taken)
        store.renamings.set_name(row.recording, row.after)


def undo_renamings(store: Store, correction: int) -> None:
    rows = store.renamings.of_correction(correction)
    _apply(store, [row._replace(before=row.after, after=row.before) for row in rows])


def _pattern(text: str, *, whole_words: bool, match_case: bool, as_in_files: bool) -> re.Pattern[str]:
    """A file's name may vary accents and spaces, or put the surname first, as in `HeleneRoux` and `ROUX_Helene`."""
    if as_in_files and all(part[0].isalpha() for part in text.split()):  # or "1 5" would find `15`
        parts = [_BETWEEN_PARTS.join(map(_with_any_accents, _HYPHEN.split(part))) for part in text.split()]
        orders = [parts, parts[::-1]] if len(parts) == 2 and text.istitle() else [parts]
        body, other_edge = f"(?:{'|'.join(map(_BETWEEN_PARTS.join, orders))})", _AT_CAPITAL
    else:
        parts = [re.sub("['’]", "['’]", re.escape(part)) for part in _HYPHEN.sub(" ", text).split()]
        body, other_edge = r"[\s_-]".join(parts), _NOWHERE
    return re.compile(_whole(body, text, other_edge) if whole_words else body, 0 if match_case else re.IGNORECASE)


def _with_any_accents(word: str) -> str:
    return "".join(map(_with_or_without_accent, word))


def _with_or_without_accent(letter: str) -> str:
    bare = unicodedata.normalize("NFD", letter)[0]
    accented = "".join(other for other in _ACCENTED if unicodedata.normalize("NFD", other)[0] == bare)
    forms = "'’" if letter in "'’" else letter + bare + accented
    return f"[{re.escape(forms)}]"


def _whole(body: str, text: str, other_edge: str) -> str:
    """In a name, hyphens and underscores also part words, and so do digits, as in `jean-roux_1998`."""
    opens, closes = (r"\d" if edge.isdigit() else r"[^\W\d_]" for edge in (text[0], text[-1]))
    opens = f"(?:(?<!{opens})|{other_edge})" * text[0].isalnum()
    closes = f"(?:(?!{closes})|{other_edge})" * text[-1].isalnum()
    return opens + body + closes


def places_in_names(
    store: Store, text: str, new: str, recording: str | None, *, whole_words: bool, match_case: bool
) -> Iterator[Replacement]:
    """Yield the names that would change. A speaker who gets another's name is merged into them.

    A name of earmark's own, such as "Speaker 2", matches only as a whole. A name that is left empty gets such a one.
    """
    in_speakers = _pattern(text, whole_words=whole_words, match_case=match_case, as_in_files=False)
    in_recordings = _pattern(text, whole_words=whole_words, match_case=match_case, as_in_files=True)

    def replaced(name: str, pattern: re.Pattern[str] = in_speakers) -> str:
        return printable(pattern.sub(lambda _: new, name)).strip(" _-")

    def matches(speaker: str) -> bool:
        return bool((in_speakers.fullmatch if re.fullmatch(NUMBERED, speaker) else in_speakers.search)(speaker))

    names = store.recordings.names()
    taken, speakers = set(map(name_key, names)), set(filter(matches, store.speakers.names()))
    for name in names if recording is None else [store.recordings.named(recording).name]:
        if in_recordings.search(name) and (base := safe_name(replaced(name, in_recordings))) != name:
            numbered = (base if n == 1 else f"{base}-{n}" for n in count(1))
            free = next(one for one in numbered if name_key(one) not in taken or name_key(one) == name_key(name))
            taken.add(name_key(free))
            yield from [_place("recording", name, name, free)] * (free != name)
        if speakers and speakers.intersection(own := store.speakers.names(number := store.recordings.id_of(name))):
            label = "Locuteur" if store.recordings.description(number).language == "fr" else "Speaker"
            unused = (one for n in count(1) if (one := f"{label} {n}") not in own)
            spelled = {speaker_key(one): one for one in own if one not in speakers}
            for old in (one for one in own if one in speakers):
                wanted = replaced(old) if speaker_key(replaced(old)) else next(unused)
                if (wanted := spelled.setdefault(speaker_key(wanted), wanted)) != old:
                    yield _place("speaker", name, old, wanted)


def _place(kind: Literal["speaker", "recording"], recording: str, old: str, new: str) -> Replacement:
    return Replacement(f"{kind}:{recording}/{old}", recording, 0, 0, 0, "", old, new, "", 0, 0, (), kind)


def replace_names(store: Store, correction: int, places: Sequence[Replacement]) -> None:
    """Make the places that are names part of this correction."""
    speakers = sorted((place for place in places if place.kind == "speaker"), key=attrgetter("recording"))
    for recording, own in groupby(speakers, attrgetter("recording")):
        number = store.recordings.id_of(recording)
        pairs = ((store.speakers.named(place.text, number), valid_name(place.replacement)) for place in own)
        store.relabellings.add(number, [RelabellingRow(correction, *pair) for pair in pairs])
        apply_relabellings(store, number)
    _rename(store, correction, [(one.text, safe_name(one.replacement)) for one in places if one.kind == "recording"])
