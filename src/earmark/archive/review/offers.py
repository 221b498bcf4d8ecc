"""Offers: the other places where a corrected name may be wrong too. Nothing changes until an offer is accepted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, islice

from earmark.archive.documents import tokens_in, words_within
from earmark.archive.prediction.passages import SHORTEST_LISTEN, effort
from earmark.archive.prediction.settings import PredictionSettings
from earmark.archive.records import Correction, Edit, Entry, Offer
from earmark.archive.review.fixes import Fix, fixes_in, is_rare
from earmark.archive.search import lookup
from earmark.archive.search.guesses import by_sound
from earmark.archive.search.hits import occurrences
from earmark.archive.search.index import Index
from earmark.archive.search.lookup import Scope
from earmark.archive.search.names import Name
from earmark.archive.search.rewriting import rewritten
from earmark.archive.storage.positions import doubtful_words, positions_of
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.text.terms import analyse, terms_of
from earmark.transcript import Seconds

CONTEXT_WORDS = 6

_MOST_FIXES_BY_SOUND, _MOST_CANDIDATES, _MOST_SOUND_ALIKES = 3, 25, 30
_LIKELY, _LIKELY_HERE = 0.4, 0.15  # A name recurs mostly in its own recording, so the others need more evidence.


def offers(store: Store, index: Index, correction: Correction, limit: int | None = None) -> list[Offer]:
    """Return the offers, the likeliest first. No two overlap, and none is in a passage that someone has checked.

    Every place that has the very words that were corrected is offered, and the likeliest of those that sound alike.
    With a `limit`, the search stops once it has that many, and it starts in the correction's own recording.
    """
    if limit is not None and limit < 1:
        raise EarmarkError(f"the limit must be 1 or more, not {limit}")
    changes = {(c.recording, c.before, c.after): c for c in (() if correction.undone else correction.changes)}
    fixes = list(dict.fromkeys(fixes_in(store, changes.values())))
    distinct = {(fix.old, fix.new, fix.language): fix for fix in reversed(fixes)}.values()
    found = [pair for fix in distinct for pair in islice(_same_words(store, index, fix), limit)]
    identical = len(found)
    if limit is None or identical < limit:
        found += [pair for fix in fixes[:_MOST_FIXES_BY_SOUND] for pair in _sound_alikes(store, index, fix)]
    kept, by_segment, room = list[Offer](), defaultdict[int, list[Offer]](list), _MOST_SOUND_ALIKES
    for _, offer in sorted(found, key=lambda pair: (not pair[1].identical, -pair[0], pair[1].segment, pair[1].start)):
        clear = not any(other.start < offer.end and offer.start < other.end for other in by_segment[offer.segment])
        if clear and (offer.identical or (room := room - 1) >= 0):
            kept.append(offer)
            by_segment[offer.segment].append(offer)
    if limit and len(kept) < limit <= identical:  # Some overlapped, so the search stopped too soon.
        kept = offers(store, index, correction)
    return kept[:limit]


def warm_up(store: Store, index: Index) -> None:
    """Load the lemmas, the pronunciations and the models, so that the first request is as quick as the others."""
    settings = PredictionSettings.of(store)
    for language in store.segments.languages():
        is_rare(["twenty", "vingt"], language, settings.background(language))
        list(by_sound(store, index, Name(("word",), language), Scope(), 1, {}))


def _scopes(store: Store, fix: Fix) -> list[Scope]:
    """Return the correction's own recording, and then the whole archive."""
    return [Scope(own, with_corrections=False) for own in ((store.recordings.id_of(fix.recording),), ())]


def _sound_alikes(store: Store, index: Index, fix: Fix) -> Iterator[tuple[float, Offer]]:
    name = Name(fix.new, fix.language)
    for scope in _scopes(store, fix):
        for guess in by_sound(store, index, name, scope, _MOST_CANDIDATES, {fix.recording: 1}):
            entry, here = guess.entry, guess.entry.recording == fix.recording
            around = tokens_in(entry.words[max(guess.first - 1, 0) : guess.stop + 1], fix.language)
            likely = guess.probability >= (_LIKELY_HERE if here else _LIKELY)
            if likely and not fix.new_terms <= set(terms_of(around)) and _is_open(entry, guess.first, guess.stop):
                yield 2 * here + guess.probability, _offer(entry, guess.edit, identical=False)


def _same_words(store: Store, index: Index, fix: Fix) -> Iterator[tuple[float, Offer]]:
    """Yield every place that has the very words that were corrected, in their own recording and then in the others.

    Doubtful ones score higher.
    """
    tokens = analyse(fix.old, fix.language)
    if len(tokens) < 2 and not terms_of(tokens):  # a lone stop word
        return
    phrase = [token.text for token in tokens]
    found = (sorted(lookup.containing(index, "tokens", phrase, scope, None)) for scope in _scopes(store, fix))
    for segment in dict.fromkeys(chain.from_iterable(found)):
        with store.reading():
            entry, forecast = store.segments.find(segment), store.forecasts.find(segment)
        if entry and entry.language == fix.language:
            doubtful, here = doubtful_words(entry.words, positions_of(forecast)), entry.recording == fix.recording
            for first, last in occurrences(tokens_in(entry.words, fix.language), phrase):
                edit = rewritten(entry, first, last + 1, fix.new, within=fix.old)
                if edit.replacement != edit.text and _is_open(entry, first, last + 1):
                    score = 2 * here + any(first <= place <= last for place in doubtful)
                    yield score, _offer(entry, edit, identical=True)


def _is_open(entry: Entry, first: int, last: int) -> bool:
    """Whether the words are unchecked, and neither start nor end with a tag such as `<unk>`."""
    words = entry.words[first:last]
    checked = any(start <= word.middle <= end for word in words for start, end in entry.checked)
    return not checked and all(analyse([word.text], entry.language) for word in (words[0], words[-1]))


def listening_span(start: Seconds, end: Seconds) -> tuple[Seconds, Seconds]:
    """Widen a passage until it is long enough to be understood."""
    opens, closes = (start + end - SHORTEST_LISTEN) / 2, (start + end + SHORTEST_LISTEN) / 2
    return round(max(min(start, opens), 0), 3), round(max(end, closes), 3)


def _offer(entry: Entry, edit: Edit, *, identical: bool) -> Offer:
    part, start, end = words_within(entry.words, edit.start, edit.end), edit.start, edit.end
    behind, ahead = entry.words[: part.start][-CONTEXT_WORDS:], entry.words[part.stop :][:CONTEXT_WORDS]
    listen_from, listen_to = listening_span(start, end)
    return Offer(
        **asdict(edit),
        before=" ".join(word.text for word in behind),
        after=" ".join(word.text for word in ahead),
        listen_from=listen_from,
        listen_to=listen_to,
        effort=round(float(effort(end - start)), 3),
        identical=identical,
    )
