"""Deciding the language of each piece of a recording, while several are recognised at once."""

from concurrent.futures import Future

import numpy as np

from earmark.units import Floats

_FIRST_CLASS = ("en", "fr")
_FIRST_CLASS_FRAMES = 3.0
_CARRIED_FRAMES = 25.0


class LanguageChoice:
    """One piece's decision. The pieces before it count as 2 s of its own speech, which settles short ones."""

    def __init__(self, languages: tuple[str, ...], fixed: str | None, previous: "Future[Floats] | None" = None) -> None:
        self._languages, self._fixed, self._previous = languages, fixed, previous
        self._carried: Future[Floats] = Future()

    def following(self) -> "LanguageChoice":
        return LanguageChoice(self._languages, self._fixed, self._carried)

    def decide(self, votes: Floats) -> str:
        """The language, given the piece's votes for each. Waits until the previous piece has decided."""
        if self._fixed:
            return self._fixed
        evidence = votes + (self._previous.result() if self._previous else 0)
        if not self._carried.done():
            self._carried.set_result(evidence * min(1.0, _CARRIED_FRAMES / (evidence.sum() + 1e-9)))
        return self._languages[int(np.argmax(evidence + _FIRST_CLASS_FRAMES * np.isin(self._languages, _FIRST_CLASS)))]

    def abandon(self) -> None:
        """Let the next piece go on if this one failed before deciding."""
        if not self._carried.done():
            self._carried.set_result(np.zeros(len(self._languages)))
