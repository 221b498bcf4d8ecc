"""Offers: the other places where a corrected name may be wrong too. Nothing changes until an offer is accepted."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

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
from earmark.text.terms import analyse, terms_of

MOST_OFFERS = 30

_MOST_FIXES, _MOST_CANDIDATES, _CONTEXT_WORDS = 3, 25, 6
_LIKELY, _LIKELY_HERE = 0.4, 0.15  # A name recurs mostly in its own recording, so the others need more evidence.
_FEW_OCCURRENCES = 10


def offers(store: Store, index: Index, correction: Correction) -> list[Offer]:
    """Return the offers, the likeliest first. No two overlap, and none is in a passage that someone has checked."""
    changes = () if correction.undone else correction.changes
    fixes = list(dict.fromkeys(fixes_in(store, changes)))[:_MOST_FIXES]
    found = [pair for fix in fixes for pair in _places(store, index, fix)]
    kept: list[Offer] = []
    for _, offer in sorted(found, key=lambda pair: (-pair[0], pair[1].segment, pair[1].start, pair[1].end)):
        if not any(o.segment == offer.segment and o.start < offer.end and offer.start < o.end for o in kept):
            kept.append(offer)
    return kept[:MOST_OFFERS]


def warm_up(store: Store, index: Index) -> None:
    """Load the lemmas, the pronunciations and the models, so that the first request is as quick as the others."""
    settings = PredictionSettings.of(store)
    for language in store.segments.languages():
        is_rare(["twenty", "vingt"], language, settings.background(language))
        list(by_sound(store, index, Name(("word",), language), Scope(), 1, {}))


def _places(store: Store, index: Index, fix: Fix) -> Iterator[tuple[float, Offer]]:
    """Yield scored offers, from the correction's own recording and then from the whole archive."""
    scopes = [Scope(own, with_corrections=False) for own in ((store.recordings.id_of(fix.recording),), ())]
    found = list(_same_words(store, index, fix, scopes))
    for scope in scopes:
        for guess in by_sound(store, index, Name(fix.new, fix.language), scope, _MOST_CANDIDATES, {fix.recording: 1}):
            if guess.probability >= (_LIKELY_HERE if guess.entry.recording == fix.recording else _LIKELY):
                found.append((guess.probability, guess.entry, guess.first, guess.stop, guess.edit))
    for score, entry, first, stop, edit in found:
        if _needs_fix(entry, first, stop, fix):
            yield 2 * (entry.recording == fix.recording) + score, _offer(entry, edit)


def _same_words(
    store: Store, index: Index, fix: Fix, scopes: Sequence[Scope]
) -> Iterator[tuple[float, Entry, int, int, Edit]]:
    """Yield the places that have the very words that were corrected, where those are rare or doubtful."""
    tokens = analyse(fix.old, fix.language)
    if len(tokens) < 2 and not terms_of(tokens):  # a lone stop word
        return
    phrase = [token.text for token in tokens]
    segments = dict.fromkeys(
        n for scope in scopes for n in lookup.containing(index, "tokens", phrase, scope, _MOST_CANDIDATES)
    )
    for segment in segments:
        with store.reading():
            entry, forecast = store.segments.find(segment), store.forecasts.find(segment)
        if entry and entry.language == fix.language:
            doubtful, here = doubtful_words(entry.words, positions_of(forecast)), entry.recording == fix.recording
            for first, last in occurrences(tokens_in(entry.words, fix.language), phrase):
                if any(first <= place <= last for place in doubtful):
                    likely = here or fix.old_is_rare
                else:
                    likely = fix.old_is_rare and (here or len(segments) <= _FEW_OCCURRENCES)
                if likely:
                    yield 1.0, entry, first, last + 1, rewritten(entry, first, last + 1, fix.new)


def _needs_fix(entry: Entry, first: int, last: int, fix: Fix) -> bool:
    """Whether the words are unchecked and not already right, and neither start nor end with a tag such as `<unk>`."""
    words = entry.words[first:last]
    return not (
        any(start <= word.middle <= end for word in words for start, end in entry.checked)
        or fix.new_terms <= set(terms_of(tokens_in(entry.words[max(first - 1, 0) : last + 1], fix.language)))
        or not all(analyse([word.text], fix.language) for word in (words[0], words[-1]))
    )


def _offer(entry: Entry, edit: Edit) -> Offer:
    part, start, end = words_within(entry.words, edit.start, edit.end), edit.start, edit.end
    behind, ahead = entry.words[: part.start][-_CONTEXT_WORDS:], entry.words[part.stop :][:_CONTEXT_WORDS]
    return Offer(
        **asdict(edit),
        before=" ".join(word.text for word in behind),
        after=" ".join(word.text for word in ahead),
        listen_from=round(max(min(start, (start + end - SHORTEST_LISTEN) / 2), 0), 3),
        listen_to=round(max(end, (start + end + SHORTEST_LISTEN) / 2), 3),
        effort=round(float(effort(end - start)), 3),
    )
