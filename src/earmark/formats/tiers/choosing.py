"""Telling which tiers hold speech, and whose. Neither ELAN nor Praat records that, so names and times decide."""

import logging
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from earmark.formats.fields import FormatError
from earmark.formats.tiers import tier as names
from earmark.formats.tiers.tier import Annotation, Tier, dependent_name
from earmark.text.words import fold
from earmark.transcript import GAP

_log = logging.getLogger(__name__)

_Role = Literal["speech", "words", "speakers", "numbering", "other"]

_TERMS: dict[_Role, str] = {
    "other": """phone phones phoneme phonemes phonetic phonetique phon phons phonalign phono pho ipa syll syllable
        syllables syllabe syllabes vowel vowels pitch tones prosody prosodie gloss glosses glose pos lemma morph
        morpheme morphemes translation traduction ft comment comments commentaire commentaires notes rmq gesture
        gestures geste gestes gaze regard noise noises bruit bruits ruidos silence silences pauses events section
        sections topic topics""",
    "speakers": "spk speaker speakers locuteur locuteurs",
    "numbering": "ref",
    "words": "word words mot mots token tokens tokensalign",
    "speech": """speech transcript transcription ortho orthography orthographe text texte tx phrase phrases sentence
        sentences utterance utterances ipus default gaps""",
}
_ROLE_OF = {term: role for role, terms in _TERMS.items() for term in terms.split()}
_SEPARATOR = re.compile(r"[\s@_:./%-]+")
_TERM = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+")
_FURTHER_ROW = re.compile(r" \(\d+\)$")
_OUR_MARKS = names.DOUBTFUL_WORDS, names.WRONG_WORDS, names.DOUBTFUL_SPEAKER
_NEARLY_ALL, _FEW = 0.9, 10
_LONGEST_NAME, _MOST_LISTED = 200, 12


@dataclass(frozen=True, slots=True)
class Speech:
    """A tier of speech."""

    tier: Tier
    speaker: str | None
    words: Tier | None = None
    """The tier that has the times of its words, which is the tier itself if it has a word in each annotation."""
    speakers: Tier | None = None
    """For speech that has no one speaker, the tier whose annotations name them."""


def speech_in(tiers: Sequence[Tier], wanted: Sequence[str], file: object) -> list[Speech]:
    """Return the `wanted` tiers. By default return those that seem to hold speech, and name the rest in a warning."""
    known = {tier.name for tier in tiers}
    if missing := [name for name in wanted if name not in known]:
        raise FormatError(f"has no tier '{missing[0]}'; it has {_listed(tiers)}")
    filled = [tier for tier in tiers if any(annotation.text.strip() for annotation in tier.annotations)]
    _follow_renaming(filled)
    chooser = _Chooser(filled)
    found = [chooser.speech(tier) for tier in ([t for t in filled if t.name in wanted] if wanted else chooser.likely())]
    used = {tier for speech in found for tier in (speech.tier, speech.words, speech.speakers)}
    marks = {dependent_name(speech.tier.name, kind) for speech in found for kind in _OUR_MARKS}
    if not wanted and (left := [tier for tier in filled if tier not in used and tier.name not in marks]):
        if not found:
            raise FormatError(f"no tier seems to hold speech; choose among {_listed(left)} with earmark convert --tier")
        message = "%s: the speech is taken from %s, and not from %s; earmark convert --tier chooses other tiers"
        _log.warning(message, file, _listed(speech.tier for speech in found), _listed(left))
    return found


def _follow_renaming(tiers: Sequence[Tier]) -> None:
    """Where someone renamed a speaker's tier, give the new name to the tiers of words and marks that belong to it."""
    known, above = {tier.name for tier in tiers}, None
    for tier in tiers:
        stem, _, kind = tier.name.rpartition(dependent_name("", ""))
        if not stem or kind not in (names.WORDS, *_OUR_MARKS):
            above = None if _role(tier) == "other" else tier
        elif stem not in known and (main := tier.parent or above) and _lies_within(tier, main):
            tier.name = dependent_name(main.name, kind)
            main.participant = None if main.participant == stem else main.participant


def _listed(tiers: Iterable[Tier]) -> str:
    quoted = [f"'{tier.name[:40]}'" for tier in tiers]
    more = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + f" and {more} more" * (more > 0) or "none"


class _Chooser:
    def __init__(self, tiers: Sequence[Tier]) -> None:
        self._tiers, self._named = tiers, {tier.name: tier for tier in tiers}
        self._roles = {tier: _role(tier) for tier in tiers}
        for tier in tiers:
            if words := self._named.get(dependent_name(tier.name, names.WORDS)):
                self._roles[tier], self._roles[words] = "speech", "words"
        self._owners: dict[Tier, str | None] = {}
        for tier in tiers:
            self._owners[tier] = self._owners.get(tier.parent) if tier.parent else self._owner(tier)
        self._words = {self._owners[tier]: tier for tier in reversed(tiers) if self._roles[tier] == "words"}
        self._speakers = next((tier for tier in tiers if self._roles[tier] == "speakers"), None)
        self._claimed: set[Tier | None] = set()

    def _owner(self, tier: Tier) -> str | None:
        """Return the tier's participant, or else its name without the term for its content, as in `words@Anne`."""
        if tier.participant and tier.participant.lower() != "unknown":
            return tier.participant
        name = tier.name.removesuffix(dependent_name("", names.WORDS)) if self._roles[tier] == "words" else tier.name
        if (first_row := _FURTHER_ROW.sub("", name)) in self._named:
            name = first_row
        if dependent_name(name, names.WORDS) in self._named:
            return None if name == names.NAMELESS else name
        return (_split(name)[1] if self._roles[tier] else name.lstrip("*")) or None

    def speech(self, tier: Tier) -> Speech:
        """A tier of words or of speakers serves only the first tier that claims it."""
        owner, role = self._owners[tier], self._roles[tier]
        words = self._claim(self._named.get(dependent_name(tier.name, names.WORDS)) or self._words.get(owner))
        speakers = None if owner or role == "speakers" else self._claim(self._speakers)
        texts = [annotation.text for annotation in tier.annotations if annotation.text != GAP]
        is_words = role == "words" or (not words and len(texts) > _FEW and _are_single_words(texts))
        return Speech(tier, owner, tier if is_words else words, speakers)

    def _claim(self, tier: Tier | None) -> Tier | None:
        if tier in self._claimed:
            return None
        self._claimed.add(tier)
        return tier

    def likely(self) -> list[Tier]:
        """Keep a tier for each speaker: one that is named for speech, or else the one with the most text."""
        rivals: defaultdict[object, list[Tier]] = defaultdict(list)
        for tier in filter(self._may_be_speech, self._tiers):
            ours = dependent_name(tier.name, names.WORDS) in self._named
            shared = not ours and (self._roles[tier] or tier.participant)
            rivals[self._owners[tier] if shared else tier].append(tier)
        covered = {self._owners[t] for group in rivals.values() for t in group if self._roles[t] != "words"}
        best = (max(group, key=self._merit) for group in rivals.values())
        found = [tier for tier in best if self._roles[tier] != "words" or self._owners[tier] not in covered]
        return found or [tier for tier in self._tiers if self._roles[tier] == "speakers"]

    def _merit(self, tier: Tier) -> tuple[bool, bool, int]:
        role = self._roles[tier]
        return role != "words", role == "speech", sum(len(annotation.text) for annotation in tier.annotations)

    def _may_be_speech(self, tier: Tier) -> bool:
        role = self._roles[tier]
        if tier.parent:
            return role == "speech" and self._roles.get(tier.parent, "numbering") == "numbering"
        return role in ("speech", "words") or (role is None and not _annotates_another(tier, self._named))


def _split(name: str) -> tuple[_Role | None, str]:
    """Return the role that a term at either end of the name gives, and the rest of the name."""
    if role := _ROLE_OF.get(fold(name)):
        return role, ""
    if not (breaks := list(_SEPARATOR.finditer(name[:_LONGEST_NAME]))):
        return None, name
    last, first = breaks[-1], breaks[0]
    for term, rest in ((name[last.end() :], name[: last.start()]), (name[: first.start()], name[first.end() :])):
        if (role := _ROLE_OF.get(fold(term))) and role != "speakers":  # `Speaker 1` is a name
            return role, rest
    return None, name


def _role(tier: Tier) -> _Role | None:
    texts = [text for annotation in tier.annotations if (text := annotation.text.strip())]
    named = (_ROLE_OF.get(fold(term)) for term in _TERM.findall(tier.name[:_LONGEST_NAME]))
    if tier.coded or tier.name.endswith(_OUR_MARKS) or "other" in named or all(map(_is_measurement, texts)):
        return "other"
    role = _split(tier.name)[0] or (None if tier.kind.startswith("default") else _ROLE_OF.get(fold(tier.kind)))
    return None if role == "words" and not _are_single_words(texts) else role  # MOT is the mother in CHAT's files


def _is_measurement(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+[.,]\d+", text))


def _are_single_words(texts: Sequence[str]) -> bool:
    return sum(" " not in text.strip() for text in texts) >= _NEARLY_ALL * len(texts)


def _annotates_another(tier: Tier, named: Mapping[str, Tier]) -> bool:
    """Whether it has another tier's name in its own and lies within that tier's speech, as `Anne-lemmas` would."""
    name = tier.name[:_LONGEST_NAME]
    for part in (part for cut in _SEPARATOR.finditer(name) for part in (name[: cut.start()], name[cut.end() :])):
        if part in named and _lies_within(tier, named[part]):
            return True
    return False


def _lies_within(tier: Tier, other: Tier) -> bool:
    inside = sum(index is not None for index in containing(other.annotations, tier.annotations))
    return inside >= _NEARLY_ALL * len(tier.annotations)


def containing(outer: Sequence[Annotation], inner: Iterable[Annotation]) -> Iterator[int | None]:
    """For each inner annotation, yield the index of the outer one that holds its middle, if any."""
    for annotation in inner:
        middle = (annotation.start + annotation.end) / 2
        index = bisect_right(outer, middle, key=lambda found: found.start) - 1
        yield index if index >= 0 and middle <= outer[index].end else None
