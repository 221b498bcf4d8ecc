"""How much a break between two words hinders reading, after the rules that broadcasters publish.

A break belongs after punctuation, or before a conjunction or a preposition. It should not part a noun from its article
or adjective, a preposition from its phrase, a verb from its pronoun, auxiliary or negation, or the words of a name.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from earmark.captions.marks import Span
from earmark.text.words import closes_sentence, ends_sentence, is_hesitation, word_key

SENTENCE_COST, BOUND_COST = -4.0, 12.0
"""The cost of a break after a sentence, and the least cost of one between words that belong together."""

_COMMA_COST, _TAG_COST, _PLAIN_COST, _PAUSE_GAIN = 0.5, 3.0, 11.0, 6.0

# For each class of words: the cost of a break before such a word, and the least cost of a break after it.
_CLASSES: dict[str, tuple[float, float]] = {
    "article": (7.0, 40.0),
    "determiner": (7.0, 22.0),
    "preposition": (4.0, 28.0),
    "of": (7.0, 28.0),
    "conjunction": (2.0, 20.0),
    "subject": (3.5, 28.0),
    "pronoun": (11.0, 18.0),
    "clitic": (7.0, 30.0),
    "auxiliary": (5.5, 24.0),
    "modifier": (8.5, 18.0),
    "trailing": (20.0, 0.0),
    "other": (_PLAIN_COST, 0.0),
}
_WORDS = {
    "en": {
        "article": "a an the my your our their its mr mrs ms dr prof",
        "determiner": """this these those his her some any each every no another several many few both such all other
            one two three four five six seven eight nine ten twenty thirty forty fifty hundred""",
        "preposition": """to in on at by for from with into onto about over under between among through during without
            within across against towards toward around upon via per than like as versus despite including after
            before""",
        "of": "of",
        "conjunction": """and or but nor so because that which who whom whose when where while if whether although
            though unless until since whereas what how why cause""",
        "subject": """i we he she they i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd they're
            they've they'll they'd he's he'll he'd she's she'll she'd it's it'll that's there's what's who's let's""",
        "pronoun": "you it there",
        "auxiliary": """am is are was were be been being have has had do does did will would shall should can could may
            might must cannot isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't won't wouldn't
            shouldn't can't couldn't gonna wanna""",
        "modifier": """not never very really quite pretty more most less just also first last next same new even only
            then probably maybe actually definitely always still already almost""",
        "trailing": """me us him them myself yourself himself herself itself ourselves themselves up out off down back
            away ago percent million billion thousand dollars cents else""",
    },
    "fr": {
        "article": """le la les un une des du au aux mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs ce
            cet cette ces m mme mlle dr""",
        "determiner": """chaque quelques plusieurs certains certaines aucun aucune tout toute tous toutes quel quelle
            quels quelles deux trois quatre cinq six sept huit neuf dix vingt trente cent monsieur madame""",
        "preposition": """à en dans par pour sur sous avec sans chez vers entre contre depuis pendant avant après devant
            derrière selon parmi malgré comme dès""",
        "of": "de",
        "conjunction": """et ou mais donc car ni que qui dont où quand si lorsque puisque parce tandis puis alors
            pourquoi comment lequel laquelle est-ce""",
        "subject": "je tu il ils on elle elles nous vous",
        "pronoun": "ça cela",
        "clitic": "ne me te se y",
        "auxiliary": """suis es est sommes êtes sont étais était étaient été être sera seront serait soit ai as a avons
            avez ont avais avait avaient avoir aura aurait vais vas va allons allez vont peux peut pouvez peuvent
            pourrait dois doit devez doivent faut veux veut""",
        "modifier": """très trop assez juste plus moins si petit petite petits petites grand grande grands grandes
            gros grosse bon bonne beau belle premier première dernier dernière autre autres même nouveau nouvelle""",
        "trailing": "pas jamais rien euros ans heures mille millions milliards",
    },
    "es": {
        "article": "el la los las un una unos unas mi tu su mis tus sus al del",
        "preposition": "a de en con por para sin sobre",
        "conjunction": "y o pero que porque cuando si",
    },
    "it": {
        "article": "il lo la i gli le un uno una del della dei delle al alla nel nella",
        "preposition": "a di da in con su per tra",
        "conjunction": "e o ma che perché quando se",
    },
    "pt": {
        "article": "o a os as um uma do da dos das no na ao",
        "preposition": "de em com por para sem sobre",
        "conjunction": "e ou mas que porque quando se",
    },
    "de": {
        "article": "der die das den dem des ein eine einen einem einer im am zum zur",
        "preposition": "in mit von für bei zu nach über",
        "conjunction": "und oder aber dass weil wenn",
    },
}
_SET_PHRASES = {
    "en": """going to, want to, wanted to, have to, has to, had to, need to, able to, used to, trying to, continue to,
        due to, compared to, kind of, sort of, lot of, bit of, out of, such as, as well, well as, so that, even though,
        rather than, more than, less than, at all, thank you, look at, looking at, based on, talk about, talking about,
        think about, depends on, each other, half an, half a, right now, sounds like, looks like, feel like""",
    "fr": """parce que, alors que, bien que, tandis que, est-ce que, qu'est-ce que, qu'est-ce qui, beaucoup de, peu de,
        pas de, plus de, près de, lors de, afin de, côté de, train de, cause de, quant à, grâce à, rapport à, face à,
        pour cent, au revoir, à peu, peu près, quand même, quelque chose, bien sûr""",
}
_ELIDED = re.compile(r"(qu|jusqu|lorsqu|puisqu|[cdjlmnst])'(.+)")
_ELIDED_CLASSES = {
    "c": "subject", "j": "subject", "l": "article", "d": "of", "jusqu": "preposition",
    "qu": "conjunction", "lorsqu": "conjunction", "puisqu": "conjunction",
}  # fmt: skip
_CLOSERS = "\"'”’»)]\u00a0"


@dataclass(frozen=True, slots=True)
class _Grammar:
    classes: dict[str, str]
    phrases: frozenset[str]

    def classes_of(self, key: str) -> tuple[str, str]:
        """Return the class of a word's beginning and that of its end, which differ in `l'eau` or `qu'il`."""
        if name := self.classes.get(key):
            return name, name
        if elided := _ELIDED.fullmatch(key):
            return _ELIDED_CLASSES.get(elided[1], "clitic"), self.classes.get(elided[2], "other")
        return "other", "determiner" if key.endswith("'s") or key[-1:].isdigit() else "other"

    def is_phrase(self, key: str, following: str) -> bool:
        elided = _ELIDED.fullmatch(following)
        return f"{key} {elided[1] + 'e' if elided else following}" in self.phrases


@cache
def _grammar(language: str | None) -> _Grammar:
    """Where the language is unknown, it is taken to be English or French."""
    codes = [language] if language else ["fr", "en"]
    classes = [(name, words) for code in codes for name, words in reversed(_WORDS.get(code, {}).items())]
    phrases = (" ".join(phrase.split()) for code in codes for phrase in _SET_PHRASES.get(code, "").split(","))
    return _Grammar({word: name for name, words in classes for word in words.split()}, frozenset(phrases))


def break_costs(spans: Sequence[Span], language: str | None) -> list[float]:
    """Return the cost of a break after each of one speaker's spans but the last. A pause lowers it."""
    keys = [word_key(span.text) for span in spans]
    spoken = [index for index, key in enumerate(keys) if not is_hesitation(key, language or "")]
    costs = [_PLAIN_COST] * len(spans)
    grammatical = _grammatical_costs([spans[i].text for i in spoken], [keys[i] for i in spoken], _grammar(language))
    for (first, last), cost in zip(pairwise(spoken), grammatical, strict=True):
        costs[first:last] = [cost, *[max(cost + 2, _PLAIN_COST)] * (last - first - 1)]  # "uh" goes with what follows
    for index, (before, after) in enumerate(pairwise(spans)):
        if (after.kind == "sounds" and after.start < before.end) or before.text in ("-", "–", "—"):
            costs[index] = 2 * BOUND_COST
        elif not before.text[-1].isalnum() and closes_sentence(before.text, after.text, language):
            costs[index] = SENTENCE_COST
        costs[index] -= _PAUSE_GAIN * pause_between(before, after)
    return costs[:-1]


def _grammatical_costs(texts: Sequence[str], keys: Sequence[str], grammar: _Grammar) -> Iterator[float]:
    classes = [("other", "other"), *map(grammar.classes_of, keys), ("other", "other")]
    for index, (before, after) in enumerate(pairwise(texts)):
        (_, earlier), (_, left), (right, _), (later, _) = classes[index : index + 4]
        ending = before.rstrip(_CLOSERS)[-1:]
        if right == "pronoun" and (later in ("auxiliary", "clitic") or keys[index + 1 : index + 3] == ["you", "know"]):
            right = "subject"
        if ending == "." and len(before) <= 5 and (left == "article" or len(before) == 2):  # a title or an initial
            yield 2 * BOUND_COST
        elif ending and ending in ".?!,;:…—–":
            is_tag = any(map(ends_sentence, texts[index + 1 : index + 3]))  # as in "far, you know?"
            yield _COMMA_COST + _CLASSES[left][1] / 8 + _TAG_COST * is_tag
        elif before[0].isupper() and after[0].isupper() and left == right == "other":
            yield 2 * BOUND_COST
        elif left == right == "other" and earlier in ("article", "determiner", "modifier", "of"):
            yield 2 * BOUND_COST  # probably an adjective and its noun
        elif left in ("pronoun", "determiner") and right in ("conjunction", "preposition", "subject"):
            yield _CLASSES[right][0] + 1  # the word is an object, and ends its phrase
        else:
            opening, held = _CLASSES[right][0], _CLASSES[left][1]
            cost = max(opening, held + opening / 4)
            yield max(cost, BOUND_COST + 4) if grammar.is_phrase(keys[index], keys[index + 1]) else cost


def pause_between(before: Span, after: Span) -> float:
    """Return the pause in seconds, up to the one second beyond which a longer pause makes no better a break."""
    return min(max(after.start - before.end, 0), 1)
