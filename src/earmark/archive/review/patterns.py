"""What the text to find matches: in what was said, and more loosely in the names of speakers and recordings."""

import re
import unicodedata
from typing import NamedTuple

from earmark.text.stopwords import STOP_WORDS

_HYPHEN, _APOSTROPHE = "[-\u2010\u2011]", "['’ʼ]"  # word processors have several of each, which look the same
_CAPITAL_NEXT = "(?=(?-i:[A-ZÀ-Þ]))"
_GAP = re.compile(rf"(?<=\w)( |{_HYPHEN})(?=\w)")
_FOR_SPACE, _FOR_HYPHEN = rf"(?:\s|{_HYPHEN}{_CAPITAL_NEXT})", rf"(?:{_HYPHEN}|\s{_CAPITAL_NEXT})"
_OPENS_WORD, _CLOSES_WORD = r"(?<!\w)(?<!\d[.,](?=\d))", r"(?!\w)(?!(?<=\d)[.,]\d)"  # "5" is no word of "1.5"

_JOINT = re.compile(rf"(?<=[^\W\d_])(?:{_HYPHEN}|{_APOSTROPHE})(?=[^\W\d_])")
_SEPARATOR = rf"(?:[\s_]|{_HYPHEN})"
_BETWEEN_PARTS = rf"(?:{_SEPARATOR}|{_APOSTROPHE}|[.,]){{0,3}}"
_LATIN = [*map(chr, range(0xC0, 0x250)), *map(chr, range(0x1E00, 0x1F00))]
_BARE = {letter: unicodedata.normalize("NFD", letter)[0] for letter in _LATIN}
_AT_CAPITAL, _NOWHERE = "(?-i:(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ]))", "(?!)"


class Wanted(NamedTuple):
    text: str
    replacement: str
    whole_words: bool
    match_case: bool

    @property
    def gaps(self) -> int:
        """The most spaces that a match can hold."""
        return len(re.findall(rf"\s|{_HYPHEN}", self.text))

    def in_speech(self) -> re.Pattern[str]:
        """Before a capital, a space and a hyphen are alike, as in "place Victor-Hugo"."""
        first, *rest = _GAP.split(" ".join(self.text.split()))
        body = self._word(first)
        for gap, word in zip(rest[::2], rest[1::2], strict=True):
            body += (_FOR_SPACE if gap == " " else _FOR_HYPHEN) + self._word(word)
        opens = _OPENS_WORD * (self.whole_words and self.text[0].isalnum())
        closes = _CLOSES_WORD * (self.whole_words and self.text[-1].isalnum())
        return self._compiled(opens + body + closes)

    def _word(self, word: str) -> str:
        """Accents tell words apart, as in "Où" and "Ou", but people leave them out of names."""
        bare = "".join(map(_bare, word))
        is_name = word[0].isupper() and bare.lower() not in STOP_WORDS["fr"]
        if is_name and word != bare and self.whole_words and not self.match_case:
            either = "".join(_literal(sign) if sign == _bare(sign) else f"[{sign}{_bare(sign)}]" for sign in word)
            return f"(?:{_CAPITAL_NEXT}{either}|{_literal(word)})"
        return _literal(word)

    def in_names(self, *, of_files: bool) -> re.Pattern[str]:
        """A name may vary its accents and separators, or put the surname first, as in `ONeil` and `ROUX_Helene`."""
        words = self.text.split()
        if (of_files or self.whole_words) and all(word[0].isalpha() for word in words):  # or "1 5" would find `15`
            parts = [_BETWEEN_PARTS.join(map(_with_any_accents, _JOINT.split(word))) for word in words]
            orders = [parts, parts[::-1]] if len(parts) == 2 and self.text.istitle() else [parts]
            body, edge = f"(?:{'|'.join(map(_BETWEEN_PARTS.join, orders))})", _AT_CAPITAL if of_files else _NOWHERE
        else:
            body, edge = _SEPARATOR.join(map(_literal, words)), _NOWHERE
        return self._compiled(_whole_name(body, self.text, edge) if self.whole_words else body)

    def _compiled(self, pattern: str) -> re.Pattern[str]:
        return re.compile(pattern, 0 if self.match_case else re.IGNORECASE)


def _literal(text: str) -> str:
    """Any space matches any other, and so does a hyphen or an apostrophe."""
    kinds = r"\s", _HYPHEN, _APOSTROPHE
    return "".join(next((kind for kind in kinds if re.match(kind, sign)), re.escape(sign)) for sign in text)


def _bare(sign: str) -> str:
    return _BARE.get(sign, sign)


def _with_any_accents(word: str) -> str:
    def forms(letter: str) -> str:
        return letter + _bare(letter) + "".join(other for other, bare in _BARE.items() if bare == _bare(letter))

    return "".join(f"[{forms(sign)}]" if sign.isalpha() else _literal(sign) for sign in word)


def _whole_name(body: str, text: str, other_edge: str) -> str:
    """In a name, hyphens and underscores also part words, and so do digits, as in `jean-roux_1998`."""
    opens, closes = (r"\d" if edge.isdigit() else r"[^\W\d_]" for edge in (text[0], text[-1]))
    opens = f"(?:(?<!{opens})|{other_edge})" * text[0].isalnum()
    closes = f"(?:(?!{closes})|{other_edge})" * text[-1].isalnum()
    return opens + body + closes
