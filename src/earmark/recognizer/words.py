"""The written words of a word graph's best path."""

import re
from dataclasses import dataclass

from earmark.lattice.graph import WordGraph
from earmark.recognizer.search import Spelling

_OPENING_PUNCTUATION = re.compile(r"[¿¡'-]+")
_UNSPACED = re.compile(r"(?<![\u00a0?!])(?=[?!]|:$)")  # French puts a no-break space before these marks
_UNIT_SIGN = re.compile(r"[%$€£]\W*")
_THOUSANDS = re.compile(r"\d{1,3}(\u00a0\d{3})*\u00a0\d{3}([^\w\s]\S*)?")


@dataclass(frozen=True, slots=True)
class BestWord:
    """A written word of the best path. It has several arcs where it has spaces inside, as `20 000` does."""

    text: str
    arcs: tuple[int, ...]


def best_words(graph: WordGraph, spellings: list[Spelling], language: str) -> list[BestWord]:
    """Return the best path as written words. What French sets off by a space (`?`, `%`, thousands) joins its word."""
    words: list[BestWord] = []
    opening = ""
    for arc in graph.best_path():
        text = spellings[arc].text
        joined = f"{words[-1].text}\u00a0{text}" if words else ""
        is_unit = words and _UNIT_SIGN.fullmatch(text) and words[-1].text[-1].isdigit()
        if not graph.words[arc]:
            if _OPENING_PUNCTUATION.fullmatch(text):
                opening = text.replace("-", "")
            elif text and words:
                words[-1] = BestWord(joined if text[0] in "?!:" else words[-1].text + text, words[-1].arcs)
        elif words and (is_unit or (language != "en" and _THOUSANDS.fullmatch(joined))):
            words[-1] = BestWord(joined, (*words[-1].arcs, arc))
        else:
            words.append(BestWord(opening + (_UNSPACED.sub("\u00a0", text) if language == "fr" else text), (arc,)))
            opening = ""
    return words
