"""How words, utterances and stretches of time are encoded in the archive's columns."""

import json
from collections.abc import Sequence
from functools import lru_cache

from earmark.archive.storage.utterances import Utterance
from earmark.transcript import Alternative, Seconds, Word


def pack(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pack_words(words: Sequence[Word]) -> str:
    """Encode each word's text, times and confidence as JSON, with its doubt and alternatives if it has either."""
    return pack([
        [w.text, w.start, w.end, w.confidence, w.doubtful, [[a.text, a.probability] for a in w.alternatives]]
        if w.doubtful or w.alternatives
        else [w.text, w.start, w.end, w.confidence]
        for w in words
    ])  # fmt: skip


@lru_cache(maxsize=8)  # a correction reads the same segment several times in a row
def unpack_words(packed: str) -> tuple[Word, ...]:
    return tuple([
        Word(*w) if len(w) == 4 else Word(w[0], w[1], w[2], w[3], w[4], tuple(Alternative(*other) for other in w[5]))
        for w in json.loads(packed)
    ])  # fmt: skip


def unpack_texts(packed: str) -> list[str]:
    """Return only the words' texts, which is much quicker than `unpack_words`."""
    return [word[0] for word in json.loads(packed)]


def unpack_utterances(packed: str | None) -> tuple[Utterance, ...]:
    return tuple(map(Utterance._make, json.loads(packed))) if packed else ()


def unpack_stretches(packed: str) -> tuple[tuple[Seconds, Seconds], ...]:
    return tuple(map(tuple, json.loads(packed)))
