"""What the recogniser should have written for a piece of conversation: the words that were said, in its own style.

References differ from the recogniser in punctuation, capitals, hyphens and digits, none of which is an error. So the
recogniser's words are kept wherever they are right, and the reference's words fill the places between them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, compress, pairwise

from rapidfuzz.distance import Levenshtein

from earmark.text.normalize import normalize
from earmark.text.words import ends_sentence, split_punctuation, word_key
from earmark.transcript import Seconds, Word

_EDGE_SECONDS = 0.3


def verbatim(said: Sequence[Word], heard: Sequence[Word], seconds: Seconds, language: str) -> list[Word]:
    """Times count from the start of the piece, which lasts `seconds`. A word's times bound where it may be spoken."""
    said = [word for word in said if not word.text.rstrip(",.").endswith("-")]  # the model writes no half words
    anchors, written, done = list(_anchors(said, heard, language)), list[Word](), (0, 0)
    for place, first, last in [*anchors, (len(heard), len(said), len(said))] if anchors else []:
        wrong, missed = heard[done[0] : place], said[done[1] : first]
        start, end = written[-1].end if written else 0, heard[place].start if place < len(heard) else seconds
        if not written or place == len(heard):
            missed = [word for word in missed if 0 < word.start < seconds - _EDGE_SECONDS]
        missed = [replace(w, text=_restyled(w.text), start=start, end=end) for w in _spoken(missed, language)]
        if not missed and _only_spelling(wrong, heard[place : place + 1], language):
            written += wrong
        else:
            written += missed
            if wrong and written and written[-1].text[-1].isalnum():
                written[-1] = replace(written[-1], text=written[-1].text + split_punctuation(wrong[-1].text)[2])
        written += heard[place : place + 1]
        done = place + 1, last
    return _recased(written, heard)


def _anchors(said: Sequence[Word], heard: Sequence[Word], language: str) -> Iterator[tuple[int, int, int]]:
    """Yield the place of each right word, with the range of the reference's words that it stands for."""
    texts = [[word.text for word in words] for words in (said, heard)]
    expected, found = normalize(texts[0], language, texts[1]), normalize(texts[1], language, texts[0])
    bounds = [0, *accumulate(map(len, expected))]
    firsts, lasts = (
        {edge: place for place, edge in edges} for edges in (enumerate(bounds), [*enumerate(bounds)][::-1])
    )
    flat = ([token for tokens in text for token in tokens] for text in (expected, found))
    shifts = {b.b + n: b.a - b.b for b in Levenshtein.opcodes(*flat).as_matching_blocks() for n in range(b.size)}
    for place, (first, last) in enumerate(pairwise([0, *accumulate(map(len, found))])):
        shift, *others = {shifts.get(token) for token in range(first, last)} or {None}
        if shift is not None and not others and first + shift in firsts and last + shift in lasts:
            yield place, firsts[first + shift], lasts[last + shift]


def _spoken(words: Sequence[Word], language: str) -> list[Word]:
    """Leave out hesitations, of which the model already writes enough."""
    return [word for word, tokens in zip(words, normalize([w.text for w in words], language), strict=True) if tokens]


def _only_spelling(extra: Sequence[Word], following: Sequence[Word], language: str) -> bool:
    """Whether the extra words are hesitations, or the `il` that French spelling puts before a spoken `y a`."""
    spoken = [word_key(word.text) for word in _spoken(extra, language)]
    return not spoken or [*spoken, *(word_key(word.text) for word in following)] == ["il", "y"]


def _restyled(text: str) -> str:
    _, body, closing = split_punctuation(text.replace("’", "'"))
    body = body.lower() if body[1:2] == "'" else body.title() if body.isupper() and len(body) > 4 else body
    return body + ("\u00a0?" if "?" in closing else closing[:1] if closing.startswith((",", ".")) else "")


def _recased(written: Sequence[Word], heard: Sequence[Word]) -> list[Word]:
    """Give a capital to each word that now opens a sentence, and take it from each that no longer does."""

    def opening(words: Sequence[Word]) -> list[bool]:
        return [True, *(ends_sentence(word.text) and not word.text.endswith("...") for word in words[:-1])]

    opened = set(compress(heard, opening(heard))) if heard else set()
    return [
        replace(w, text=(w.text[0].upper() if opens else w.text[0].lower() if w in opened else w.text[0]) + w.text[1:])
        for w, opens in zip(written, opening(written), strict=False)
    ]
