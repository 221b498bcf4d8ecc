"""Writing a name in the place of the words that were heard for it, with their punctuation and the right elision."""

import re

from earmark.text.elision import ELIDED
from earmark.text.words import fold, split_punctuation

_CLITICS = re.compile(rf"^({ELIDED}['’]|)(.+?)(['’]s|)$", re.IGNORECASE | re.DOTALL)
_ELISION = re.compile(rf"(\W*)({ELIDED})['’]", re.IGNORECASE)
_MAY_ELIDE = re.compile(r"(\W*)(?:([dl]|(?:jus|lors|puis|quoi)?qu)e|(l)a)", re.IGNORECASE)
_VOWELS, _UNCERTAIN = "aeiou", "hy"  # It is "d'Hélène" but "de Hollande", and "d'Yves" but "de Yann".


def split_name(text: str) -> tuple[str, str, str]:
    """Split a text into prefix, name and suffix. The article of "d'Orange" and the "'s" of "Orange's" are affixes."""
    opening, body, closing = split_punctuation(text)
    elided, name, possessive = _CLITICS.split(body)[1:4] if body else ("", "", "")
    return opening + elided, name, possessive + closing


def renamed(text: str, new: str, language: str, *, elided: bool = True) -> tuple[str, str, str]:
    """Return the prefix, the name and the suffix that stand for the text once it has the new name.

    Without `elided`, an elision at the start is part of what was misheard, as in "l'Orient" for "Lorient".
    """
    prefix, old, suffix = split_name(text)
    if not elided or language != "fr" or _ELISION.match(new) or _opens_with_particle(new, prefix):
        prefix, _, _ = split_punctuation(text)
    if suffix[:1] in "'’" and suffix[1:2] in ("s", "S") and fold(new).endswith(("s", "x", "z")):
        suffix = suffix[2:]  # The recogniser took the name's own last sound for a possessive.
    if new.islower() and old[:1].isupper() and not _ELISION.match(new):
        new = new[0].upper() + new[1:]
    return (language == "fr" and with_elision(prefix, old, new)) or prefix, new, suffix


def _opens_with_particle(name: str, prefix: str) -> bool:
    """Whether the name starts with the whole form of the elided word, as "de Lormaison" does for "d'"."""
    short, whole = _ELISION.fullmatch(prefix), _MAY_ELIDE.fullmatch(name.partition(" ")[0])
    return bool(short and whole and short[2].lower() == (whole[2] or whole[3]).lower())


def with_elision(before: str, old: str, new: str) -> str | None:
    """Return what must stand for the French word `before` once the new name follows it, or None for no change."""
    initial = fold(new)[:1]
    if initial in _VOWELS and (whole := _MAY_ELIDE.fullmatch(before)):
        return f"{whole[1]}{whole[2] or whole[3]}'"
    if initial not in _VOWELS + _UNCERTAIN and (short := _ELISION.fullmatch(before)):
        heard_la = short[2].lower() == "l" and fold(old).startswith("a")
        return f"{short[1]}{short[2]}{'a' if heard_la else 'e'} "
    return None
