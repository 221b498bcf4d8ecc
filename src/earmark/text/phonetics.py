"""Writing words as they sound, in a simplified alphabet that needs no training in phonetics."""

import re
from functools import lru_cache
from itertools import pairwise

from earmark.text.acronyms import as_spoken
from earmark.text.elision import ELIDED
from earmark.text.espeak import pronounce

_FRENCH = {
    "a": "a ɑ æ ɐ", "é": "e eɪ", "è": "ɛ", "e": "ə", "eu": "ø œ ɜ ɚ ʌ", "i": "i ɪ ᵻ", "o": "o ɔ ɒ əʊ oʊ", "ou": "u ʊ",
    "u": "y ɥ", "an": "ɑ̃", "on": "ɔ̃", "in": "ɛ̃", "un": "œ̃", "y": "j", "ch": "ʃ", "j": "ʒ", "gn": "ɲ", "ng": "ŋ",
    "r": "ʁ ɹ x", "g": "ɡ", "s": "θ", "z": "ð", "": "ʔ",
}  # fmt: skip
_ENGLISH = {
    "a": "æ a", "ah": "ɑ", "aw": "ɔ o", "ay": "eɪ", "e": "ɛ e", "ee": "i", "i": "ɪ ᵻ", "eye": "aɪ", "o": "ɒ",
    "oh": "oʊ əʊ", "oo": "u", "uu": "ʊ", "ow": "aʊ", "oy": "ɔɪ", "uh": "ʌ ə ɐ", "ur": "ɜ ɚ ɜɹ ɚɹ", "ar": "ɑɹ",
    "or": "ɔɹ oɹ", "air": "ɛɹ", "eer": "ɪɹ", "oor": "ʊɹ", "ch": "tʃ", "j": "dʒ", "sh": "ʃ", "zh": "ʒ", "th": "θ",
    "dh": "ð", "ng": "ŋ", "y": "j", "r": "ɹ", "t": "ɾ ʔ", "g": "ɡ", "k": "x", "l": "ɬ",
}  # fmt: skip
_ALPHABETS = {
    language: {sound: letters for letters, sounds in table.items() for sound in sounds.split()}
    for language, table in (("fr", _FRENCH), ("en", _ENGLISH))
}
_SPLITTERS = {
    language: re.compile("|".join([*sorted(table, key=len, reverse=True), "[a-z]"]))
    for language, table in _ALPHABETS.items()
}
_UNSAID = re.compile(r"[^\w\s'’%$€£&.,-]|_|[.,](?!\d)")
_LIAISONS = ("z", "t", "n", "p")
_SPLIT_ELISION = re.compile(rf"\b({ELIDED}['’]) +", re.IGNORECASE)
# eSpeak NG takes a final "l'" or "a" for a letter's name, so it is given one more vowel or word, of that many sounds.
_UNFINISHED = {
    "fr": (re.compile(rf"\b{ELIDED}['’]\s*$", re.IGNORECASE), "ie", 1),
    "en": (re.compile(r"(?<![\w'’-])a\s*$"), " key", 2),
}


@lru_cache(maxsize=8192)
def sounds(text: str, language: str, before: str = "", after: str = "", *, ipa: bool = False) -> str:
    """Return the text as one run of sounds, with no word breaks. The words `before` and `after` supply liaisons.

    Languages other than French and English have no simplified alphabet and are always in IPA.
    """
    spoken = as_spoken(text, language, before, after)
    ipa_sounds = _ipa_sounds(spoken, language)
    if language == "fr" and ipa_sounds:
        left, right = as_spoken(before, language, after=text), as_spoken(after, language, text)
        ipa_sounds = _liaison(left, spoken) + ipa_sounds + _liaison(spoken, right)
    if ipa or language not in _ALPHABETS:
        return "".join(ipa_sounds)
    table, splitter = _ALPHABETS[language], _SPLITTERS[language]
    letters = [table.get(part, part) for sound in ipa_sounds for part in splitter.findall(sound.replace("ː", ""))]
    pairs = pairwise(["", *letters])
    return "_".join(letter for previous, letter in pairs if letter and not (letter == "r" and previous.endswith("r")))


@lru_cache(maxsize=8192)
def _ipa_sounds(text: str, language: str) -> tuple[str, ...]:
    spoken, extra = _UNSAID.sub(" ", _SPLIT_ELISION.sub(r"\1", text) if language == "fr" else text), 0
    if language in _UNFINISHED and _UNFINISHED[language][0].search(spoken):
        _, ending, extra = _UNFINISHED[language]
        spoken = spoken.rstrip() + ending
    found = tuple(sound for word in pronounce(spoken, language) for sound in word)
    return found[: len(found) - extra]


def _liaison(left: str, right: str) -> tuple[str, ...]:
    """Return the French liaison, a consonant that is heard between the two texts but in neither text alone."""
    if not (left[-1:].isalnum() and right[:1].isalnum()):
        return ()
    last, first = left.split()[-1], right.split()[0]
    alone, together = _ipa_sounds(last, "fr"), _ipa_sounds(f"{last} {first}", "fr")
    added = together[len(alone) : len(together) - len(_ipa_sounds(first, "fr"))]
    return added if len(added) == 1 and added[0] in _LIAISONS else ()
