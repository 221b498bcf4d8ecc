"""The transducer as the search sees it for one language: adapted to conversation, and kept to some scripts."""

from earmark.recognizer.adapter import Adapter
from earmark.recognizer.model import Model
from earmark.units import Floats, Integers


class Decoder:
    def __init__(self, model: Model, adapter: Adapter | None, odds: Floats | None) -> None:
        """`odds` multiply the probabilities of the tokens."""
        self.token_table, self.initial_state = model.token_table, model.initial_state
        self._model, self._adapter, self._odds = model, adapter, odds

    def predict(self, tokens: Integers, states: Floats) -> Floats:
        return self._model.predict(tokens, states)

    def join(self, frames: Floats, states: Floats) -> tuple[Floats, Floats]:
        return self.adapted(frames, states, *self._model.join(frames, states))

    def adapted(self, frames: Floats, states: Floats, tokens: Floats, durations: Floats) -> tuple[Floats, Floats]:
        """Turn the model's own probabilities of the tokens and durations into the decoder's, overwriting them."""
        if not self._adapter and self._odds is None:
            return tokens, durations
        if self._odds is not None:
            tokens *= self._odds
        if self._adapter:
            for_tokens, for_durations = self._adapter.factors(frames, states)
            tokens[:, self._adapter.tokens] *= for_tokens
            durations *= for_durations
            durations /= durations.sum(axis=1, keepdims=True)
        tokens /= tokens.sum(axis=1, keepdims=True)
        return tokens, durations
