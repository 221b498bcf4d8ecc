"""Deciding the language of each piece of a recording (up to 30 s of it), while several are recognised at once."""

from concurrent.futures import Future

import numpy as np

from earmark.units import Floats

_FAVOURED = ("en", "fr")
_HEAD_START_FRAMES = 3.0
_CARRIED_FRAMES = 25.0  # 2 s


class LanguageChoice:
    """One piece's choice of language. Earlier pieces count as up to 2 s of its speech, which settles short pieces."""

    def __init__(self, languages: tuple[str, ...], fixed: str | None, previous: "Future[Floats] | None" = None) -> None:
        self._languages, self.fixed, self._previous = languages, fixed, previous
        self._carried: Future[Floats] = Future()

    def following(self) -> "LanguageChoice":
        return LanguageChoice(self._languages, self.fixed, self._carried)

    def decide(self, votes: Floats) -> str:
        """Return the language, given the lock's votes on this piece. Wait until the previous piece has decided."""
        if self.fixed:
            return self.fixed
        evidence = votes + (self._previous.result() if self._previous else 0)
        if not self._carried.done():
            self._carried.set_result(evidence * min(1.0, _CARRIED_FRAMES / (evidence.sum() + 1e-9)))
        return self._languages[int(np.argmax(evidence + _HEAD_START_FRAMES * np.isin(self._languages, _FAVOURED)))]

    def abandon(self) -> None:
        """Let the next piece go on if this one failed before deciding."""
        if not self._carried.done():
            self._carried.set_result(np.zeros(len(self._languages)))
