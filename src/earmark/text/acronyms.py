"""Respelling acronyms and one-letter words, which eSpeak NG misreads, so that it says them as people do."""

import re

from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import ends_sentence, fold

_LETTERS = r"(?<!\w)(?:(?P<dotted>(?:[A-Z]\.){2,})|(?P<capitals>[A-ZÉ]{2,})(?P<plural>['’]?s)?(?!\w)|[AYy](?![\w'’]))"
_ROMAN_NUMERAL = re.compile("X{0,3}(?:IX|IV|V?I{0,3})")
_ONSET = "(?:[^aeiouy]|[bcfgpt][lr]|[dv]r|s[cklmnptw]r?|[cpstw]hr?|[cfgk]n|[dt]w|wr)"
_CODA = "(?:[^aeiouy]|[lmnrsw][^aeiouy]|[lnr](?:st|ld|[ct]h)|[cfp]t|ck|[cgst]ht?)s?"
_SYLLABLES = re.compile(f"{_ONSET}?[aeiouy]+(?:{_CODA}{_ONSET}?[aeiouy]+)*(?:{_CODA})?")
_SPELLED_SHAPE = re.compile("..|y[^aeiou].*|[aeiou]..|..[aeiou]|[aeiou][^aeiou]{2}[aeiou]")
_LONGEST_ACRONYM = 5

# The acronyms that their shape misleads about. Those that are said as a word have a spelling that eSpeak NG reads well.
_SPELLED = {
    "en": "who suv vip sec doj dod gop hiv pov mit iaea ieee".split(),
    "fr": "rer cap bep dut ter sav vih pib aiea ces".split(),
}
_AS_WORDS = {
    "en": {"unesco": "yoonesco", "ascii": "askey", "jpeg": "jay peg", "nasdaq": "nazdack"},
    "fr": {"ok": "oké", "onu": "onu", "ena": "éna", "inra": "inra", "insa": "insa", "insee": "insé", "ehpad": "épade"},
}
_VOWEL_NAMES = {"en": {"a": "eigh"}, "fr": {"e": "euh", "i": "ie", "o": "eau", "u": "ue"}}
_NAMES_AFTER_ELISION = {"f": "èffe", "h": "ache", "l": "elle", "m": "aime", "n": "aine", "r": "erre", "s": "èsse"}


def as_spoken(text: str, language: str, before: str = "", after: str = "") -> str:
    """Respell English or French text. The words around it show whether its capitals mean anything."""
    if language not in _SPELLED:
        return text.lower() if text.isupper() else text
    if (around := f"{before} {text} {after}").isupper() and len(around.split()) > 1:
        text = text.lower()

    def respelled(found: re.Match[str]) -> str:
        preceding = f"{before} {text[: found.start()]}".strip()
        if letters := found["dotted"] or found["capitals"]:
            if _ROMAN_NUMERAL.fullmatch(letters):
                return found[0]
            key = fold(letters.replace(".", ""))
            if not found["dotted"] and _is_said_as_word(key, language):
                return _AS_WORDS[language].get(key, letters.lower()) + (found["plural"] or "")
            plural = "'s" if found["plural"] and language == "en" else ""
            return _letter_by_letter(key, language, elided=preceding.endswith(("'", "’"))) + plural
        is_letter = found[0].isupper() and preceding and not ends_sentence(preceding)  # as in "vitamin A"
        if language == "fr":
            return "ie" if found[0] in "yY" and not is_letter else found[0]
        return _letter_by_letter(found[0].lower(), language) if is_letter else found[0].lower()

    return re.sub(_LETTERS, respelled, text)


def _is_said_as_word(key: str, language: str) -> bool:
    """Whether the letters make syllables, as in NASA and SMIC. Short ones seldom do unless they are like PIN."""
    if key in _SPELLED[language]:
        return False
    if key in _AS_WORDS[language] or len(key) > _LONGEST_ACRONYM or (len(key) > 2 and key in STOP_WORDS[language]):
        return True
    return bool(_SYLLABLES.fullmatch(key)) and not _SPELLED_SHAPE.fullmatch(key)


def _letter_by_letter(key: str, language: str, *, elided: bool = False) -> str:
    """A letter whose name begins with a vowel is written as a word where an elision or a liaison may lead into it."""
    names = _VOWEL_NAMES[language] | (_NAMES_AFTER_ELISION if elided and language == "fr" else {})
    return " ".join(names.get(letter, letter.upper()) for letter in key)
