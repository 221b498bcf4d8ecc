"""The places where a correction replaced a few words with a name or a rare term."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from earmark.archive.prediction.compacity import Background
from earmark.archive.prediction.settings import PredictionSettings
from earmark.archive.records import Change
from earmark.archive.review.retime import differences
from earmark.archive.search.sounds import MOST_RUN_WORDS
from earmark.archive.storage.store import Store
from earmark.text.affixes import split_name
from earmark.text.terms import analyse, terms_of
from earmark.text.words import ends_sentence

_RARE_IDF = 9.5  # A term with a higher IDF in the background corpus is taken for a name or a term of art.
_PUNCTUATION = ",.?!…"


@dataclass(frozen=True)
class Fix:
    """Words that a correction replaced with a name or a rare term."""

    old: tuple[str, ...]
    new: tuple[str, ...]
    language: str
    recording: str
    background: Background | None = field(compare=False)

    @cached_property
    def new_terms(self) -> set[str]:
        return set(terms_of(analyse(self.new, self.language)))

    @cached_property
    def old_is_rare(self) -> bool:
        return is_rare(self.old, self.language, self.background)


def fixes_in(store: Store, changes: Iterable[Change]) -> Iterator[Fix]:
    settings = PredictionSettings.of(store)
    for change in changes:
        entry, old, new = store.segments.get(change.segment), change.before.split(), change.after.split()
        language, earlier = entry.language, [word.text for word in entry.words if word.middle < change.start]
        for gone, come, _ in differences(old, new):
            fix = Fix(_bare(old[gone]), _bare(new[come]), language, change.recording, settings.background(language))
            typed, size_fits = new[come], 0 < len(fix.old) <= MOST_RUN_WORDS + 1 and len(fix.new) <= MOST_RUN_WORDS
            unbroken = not any(word[-1] in _PUNCTUATION for word in typed[:-1]) and not "".join(typed).endswith("-")
            opens_sentence = ends_sentence([".", *earlier, *new[: come.start]][-1])
            if unbroken and size_fits and _is_name(fix, opens_sentence):
                yield fix


def _is_name(fix: Fix, opens_sentence: bool) -> bool:
    """Whether the new words are a name or a rare term. Common words and numbers are seldom misheard twice alike."""
    gained = fix.new_terms - set(terms_of(analyse(fix.old, fix.language)))
    if not gained or not any(letter.isalpha() for letter in "".join(fix.new)):
        return False
    capitals = all(word[0].isupper() for word in fix.new)
    capitals_mean_name = capitals and (not opens_sentence or len(fix.new) > 1 or fix.old_is_rare)
    return capitals_mean_name or is_rare(fix.new, fix.language, fix.background)


def _bare(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(split_name(" ".join(words))[1].split())


def is_rare(words: Sequence[str], language: str, background: Background | None) -> bool:
    terms = terms_of(analyse(words, language))
    return not background or bool(background.idf[background.numbers(terms)].max(initial=0) > _RARE_IDF)
