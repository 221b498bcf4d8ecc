"""Find and replace. It matches the text as written, unlike a search, and a match may run on into the next segments."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, groupby

from earmark.archive.records import Correction, Edit, Entry, Replacement
from earmark.archive.review.corrections import MOST_EDITS, correct
from earmark.archive.review.names import places_in_names, replace_names
from earmark.archive.review.offers import CONTEXT_WORDS, listening_span
from earmark.archive.review.patterns import Wanted
from earmark.archive.review.retime import only_deletes
from earmark.archive.search import lookup
from earmark.archive.search.index import Index
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.text.affixes import with_elision
from earmark.text.terms import written_text
from earmark.text.words import capitalised, closes_sentence, ends_sentence, printable, word_key
from earmark.transcript import Word

_LONGEST_TEXT = 200
_WORD_BEFORE = re.compile(r"\S+ ?$")
_NEXT_WORD = re.compile(r"(?:[,;.?!…\u00a0]* )?(\w[\w'’-]*)")
_DASH, _DASH_BEFORE = re.compile("[-‐–—]"), re.compile(r"(?<!\S)[-‐–—] ?$")
_PUNCTUATION = ",;.?!…\u00a0"
_OPENING = " «“\"‘'([¿¡\u00a0"
_LEADS_IN = tuple("-‐–—>♪♫#:)]")  # a dialogue dash, a song, a speaker's name or a sound


def replacements(store: Store, index: Index, wanted: Wanted, recording: str | None) -> list[Replacement]:
    """Return the places that would change, the names first. Several matches in one word are one place."""
    wanted = wanted._replace(text=printable(wanted.text), replacement=printable(wanted.replacement))
    if not wanted.text:
        raise EarmarkError("the text to find is empty", "nothing-found")
    if max(len(wanted.text), len(wanted.replacement)) > _LONGEST_TEXT:
        problem = f"the text to find and its replacement may each have {_LONGEST_TEXT} characters"
        raise EarmarkError(problem, "text-too-long", limit=_LONGEST_TEXT)
    scope = lookup.Scope(() if recording is None else (store.recordings.id_of(recording),))
    candidates = lookup.all_written(index, written_text([wanted.text]).split(), scope, whole=wanted.whole_words)
    found, pattern = list(places_in_names(store, wanted, recording)), wanted.in_speech()
    taken: dict[int, int] = {}
    for segment in store.segments.in_order(candidates):
        with store.reading():
            found += _places(store, segment, wanted, pattern, taken)
        if len(found) > MOST_EDITS:
            problem = f"over {MOST_EDITS:,} places match, which is the limit; replace in one recording at a time"
            raise EarmarkError(problem, "too-many-places", limit=MOST_EDITS)
    return found


def replace(store: Store, places: Sequence[Replacement]) -> Correction:
    words = [place for place in places if place.kind == "words"]
    edits = [(edit, edit.replacement) for place in words for edit in place.edits]
    deletes = all(only_deletes(place.text.split(), place.replacement.split()) for place in words)
    with store.writing():
        if words or not places:
            number = correct(store, edits, only_changes=True, kind="replace", deletes=deletes).number
        else:
            number = store.corrections.create("replace")
        replace_names(store, number, places)
        return store.corrections.get(number)


def _places(
    store: Store, segment: int, wanted: Wanted, pattern: re.Pattern[str], taken: dict[int, int]
) -> Iterator[Replacement]:
    """Yield the places that start in a segment. `taken` counts each segment's first words that a place has used."""
    if (entry := store.segments.find(segment)) is None:
        return
    owners, last = [entry] * len(entry.words), entry
    words, reach = list(entry.words), len(entry.words) + wanted.gaps + (not wanted.replacement)
    while len(words) < reach and (following := store.segments.following(last.segment)):
        words, owners, last = [*words, *following.words], [*owners, *[following] * len(following.words)], following
    texts = [word.text for word in words]
    text, offsets = " ".join(texts), list(accumulate((len(text) + 1 for text in texts), initial=0))
    turn_ends = {offsets[at] - 1 for at in range(1, len(words) + 1) if _turn_may_end(words, at)}
    begin = offsets[min(taken.get(segment, 0), len(words))]
    spans = _spans(text, begin, wanted, pattern, entry.language, turn_ends)
    own_spans = (span for span in spans if wanted.replacement or span[0] < offsets[len(entry.words)])
    for first, stop, new in _in_whole_words(text, offsets, own_spans):
        if first < len(entry.words) and new != (old := " ".join(texts[first:stop])):
            edits, typed = [], new.split(" ") if new else []
            homes = [min(place, stop - 1) for place in range(first, first + len(typed))]
            if typed and word_key(typed[-1]) == word_key(texts[stop - 1]):
                homes[-1] = stop - 1  # a last word that stays must stay in its own segment
            for _, group in groupby(range(first, stop), lambda place: owners[place].segment):
                low, high = (places := list(group))[0], places[-1] + 1
                own = [word for word, home in zip(typed, homes, strict=True) if low <= home < high]
                edits.append(_edit(owners[low], words[low].start, words[high - 1].end, texts[low:high], own))
                taken[owners[low].segment] = high - low
            start, end = words[first].start, words[stop - 1].end
            before, after = " ".join(texts[:first][-CONTEXT_WORDS:]), " ".join(texts[stop:][:CONTEXT_WORDS])
            yield Replacement(
                *(f"{segment}:{first}", entry.recording, segment, start, end, before, old, new, after),
                *listening_span(start, end),
                tuple(edit for edit in edits if edit.text != edit.replacement),
            )


def _turn_may_end(words: Sequence[Word], before: int) -> bool:
    """Whether a dash or nothing comes next, or a sentence ends at a pause. No pause lies inside a subtitle."""
    if before == len(words) or _DASH.match(words[before].text):
        return True
    return ends_sentence(words[before - 1].text) and words[before].start > words[before - 1].end


def _edit(entry: Entry, start: float, end: float, old: Sequence[str], new: Sequence[str]) -> Edit:
    return Edit(entry.recording, entry.segment, entry.version, start, end, " ".join(old), " ".join(new))


def _spans(
    text: str, begin: int, wanted: Wanted, pattern: re.Pattern[str], language: str, turn_ends: Container[int]
) -> Iterator[tuple[int, int, str]]:
    """Yield the start and end of each match, and its new text.

    Text in capitals stays so, a sentence keeps its opening capital, and in French the elision before a name follows
    the new one.
    """
    while found := pattern.search(text, begin):
        start, end, new = found.start(), found.end(), wanted.replacement
        before = _WORD_BEFORE.search(text, max(begin, start - _LONGEST_TEXT), start)
        has_capital = found[0][0].isupper() and _opens_sentence(text, start)
        in_capitals = not wanted.text.isupper() and _in_capitals(found)
        if not new and (turn := _whole_turn(found, begin, turn_ends)):
            start, end = turn
        elif not new:
            end, new = _handed_on(found) if has_capital else (end, new)
        elif in_capitals:
            new = new.upper()
        elif has_capital and wanted.text[0].islower():
            new = capitalised(new)
        is_name = language == "fr" and wanted.whole_words and wanted.replacement[:1].isupper()
        if is_name and before and (joined := with_elision(before[0].rstrip(), found[0], new)):
            start, new = before.start(), (joined.upper() if in_capitals and before[0].isupper() else joined) + new
        yield start, (begin := end), new


def _whole_turn(found: re.Match[str], begin: int, turn_ends: Container[int]) -> tuple[int, int] | None:
    """Return the start and end of a turn of dialogue, with its dash, if it holds nothing but matches."""
    text = found.string
    dash = _DASH_BEFORE.search(text, max(begin, found.start() - 2), found.start())
    if not dash or not (found[0][0].isupper() or _opens_sentence(text, dash.start())):
        return None
    match: re.Match[str] | None = found
    while match:
        if (end := len(text) - len(text[match.end() :].lstrip(_PUNCTUATION))) in turn_ends:
            return dash.start(), end
        match = found.re.match(text, end + 1)
    return None


def _opens_sentence(text: str, start: int) -> bool:
    before = text[max(start - _LONGEST_TEXT, 0) : start]
    if before[-1:] in ("-", "\u2010", "\u2011", "'") and before[-2:-1].isalnum():  # as in "Jean-Paul" and "d'Orange"
        return False
    last = before.rstrip(_OPENING).rpartition(" ")[2]
    return not last or last.endswith(_LEADS_IN) or closes_sentence(last, text[start:])


def _in_capitals(found: re.Match[str]) -> bool:
    """One capital alone, as in "I" or at the start of "It", does not count."""
    around = found.string[max(found.start() - 1, 0) : found.end() + 1]
    return found[0].isupper() and sum(map(str.isupper, around)) > 1


def _handed_on(found: re.Match[str]) -> tuple[int, str]:
    """Return the end and the new text of a deletion that hands its capital, and any dash or quote, to the next word."""
    text, end = found.string, found.end()
    while (following := _NEXT_WORD.match(text, end)) and (again := found.re.match(text, following.start(1))):
        end = again.end()
    is_joined = bool(text[: found.start()][-1:].strip())
    if following and (is_joined or capitalised(following[1]) != following[1]):
        return following.end(), capitalised(following[1])
    return found.end(), ""


def _in_whole_words(
    text: str, offsets: Sequence[int], spans: Iterator[tuple[int, int, str]]
) -> Iterator[tuple[int, int, str]]:
    """Widen the spans to whole words, and yield each one's first word, the word after its last, and its new text.

    Punctuation that a deletion leaves alone joins the word before if it ends a sentence, and otherwise goes too.
    """
    places: list[tuple[int, int, list[tuple[int, int, str]]]] = []
    for start, end, new in spans:
        first, stop = bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1)
        rest = text[offsets[first] : start] + text[end : offsets[stop] - 1]
        if not new and not any(map(str.isalnum, rest)):
            follows_dash = _DASH_BEFORE.search(text, max(start - 2, 0), start)
            if ends_sentence(rest) and first and not (follows_dash or ends_sentence(text[: offsets[first] - 1])):
                floor = places[-1][2][-1][1] if places else 0
                start, first = max(len(text[: offsets[first] - 1].rstrip(",;")), floor), first - 1
            elif not rest.strip(_PUNCTUATION):
                start, end = offsets[first], offsets[stop] - 1
        if places and first < places[-1][1]:
            places[-1] = places[-1][0], stop, [*places[-1][2], (start, end, new)]
        else:
            places.append((first, stop, [(start, end, new)]))
    for first, stop, own in places:
        pieces, done = list[str](), offsets[first]
        for start, end, new in own:
            pieces += text[done:start], new
            done = end
        yield first, stop, printable("".join(pieces) + text[done : offsets[stop] - 1])
