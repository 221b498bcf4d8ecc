"""Parakeet TDT's network, written as ONNX graphs straight from its weights.

The encoder is three graphs: `subsample` (run in slices that fit the processor's cache), `lower` and `upper`.
The language lock works between the last two, and `lower` also gives the features that tell voices apart.

Those two also take each layer's past, which stands for earlier frames, and return the past for the next call. A file
gives them an empty one.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from earmark.recognizer.onnx_graph import Graph
from earmark.recognizer.pruning import Pruning, Weights
from earmark.units import Floats

_Projection = Callable[..., str]

WIDTH = 1024
HEADS = 8
HEAD_WIDTH = WIDTH // HEADS
LAYERS = 24
LOWER_LAYERS = 9
VOICE_LAYERS = (3, 4, 5)
"""The layers, counted from 0, whose outputs tell voices apart best."""
DECODER_WIDTH = 640
TOKENS = 8193
MAX_FRAMES = 448
_NEAR_FRAMES = 16
_REACH_FRAMES = 4  # how far a convolution looks to either side


def write_network(weights: Weights, pruning: Pruning, folder: Path, bits: int, advance: Callable[[], None]) -> None:
    """Write every graph into `folder`, calling `advance` after each of the encoder's layers."""

    def graph(name: str) -> Graph:
        return Graph(folder / f"{name}.onnx", bits)

    def layers(g: Graph, numbers: range) -> tuple[list[str], dict[str, str]]:
        outputs = [g.input("hidden", [1, "frames", WIDTH])]
        blocks = _Conformer(g, outputs[0], weights, pruning)
        for number in numbers:
            outputs.append(blocks.layer(outputs[-1], f"encoder.layers.{number}"))
            advance()
        return outputs[1:], blocks.next_past

    _subsample(graph("subsample"), _prefixed(weights, "encoder.subsampling"))
    lower, upper = graph("lower"), graph("upper")
    below, past = layers(lower, range(LOWER_LAYERS))
    lower.save(past | {"output": below[-1], "voices": lower.op("Concat", *(below[n] for n in VOICE_LAYERS), axis=2)})
    above, past = layers(upper, range(LOWER_LAYERS, LAYERS))
    upper.save(past | {"output": upper.linear(above[-1], *_weight_and_bias(weights, "encoder_projector"))})
    _predictor(graph("predictor"), _prefixed(weights, "decoder"))
    _joint(graph("joint"), weights)


def _prefixed(weights: Weights, prefix: str) -> Weights:
    return lambda name: weights(f"{prefix}.{name}")


def _weight_and_bias(weights: Weights, name: str) -> tuple[Floats, Floats]:
    return weights(f"{name}.weight"), weights(f"{name}.bias")


def _subsample(g: Graph, w: Weights) -> None:
    halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
    x = g.input("mel", [1, 1, "steps", 128])
    x = g.op("Relu", g.op("Conv", x, *_weight_and_bias(w, "layers.0"), **halving))
    for depthwise in (2, 5):
        x = g.op("Conv", x, *_weight_and_bias(w, f"layers.{depthwise}"), group=256, **halving)
        x = g.op("Relu", g.op("Conv", x, *_weight_and_bias(w, f"layers.{depthwise + 1}")))
    x = g.op("Reshape", g.op("Transpose", x, perm=[0, 2, 3, 1]), [1, -1, 16 * 256])
    weight, bias = _weight_and_bias(w, "linear")
    channels_last = weight.reshape(WIDTH, 256, 16).transpose(0, 2, 1).reshape(WIDTH, -1)
    g.save({"output": g.linear(x, channels_last, bias)})


class _Conformer:
    """Writes conformer layers. The index arithmetic that depends on the input's length is written once."""

    def __init__(self, g: Graph, x: str, weights: Weights, pruning: Pruning) -> None:
        self.g, self._weights, self._pruning = g, weights, pruning
        self.next_past: dict[str, str] = {}
        frames = g.op("Shape", x, start=1, end=2)
        known, forgotten, frozen = (g.input(name, [1], np.int64) for name in ("known", "forgotten", "frozen"))
        self._keys = keys = g.op("Add", known, frames)
        self._kept = forgotten, g.op("Add", known, frozen)
        self._kept_inputs = frozen, g.op("Add", frozen, [_REACH_FRAMES])
        self._span = g.op("Sub", [MAX_FRAMES], keys), g.op("Add", [MAX_FRAMES], frames)
        row = g.op("Sub", g.op("Add", keys, frames), [1])
        self._skewed = g.op("Concat", [HEADS], frames, row, axis=0)
        self._skew = frames, g.op("Add", frames, g.op("Mul", frames, row))
        angles = np.outer(np.arange(MAX_FRAMES, -MAX_FRAMES, -1), 10000.0 ** (-np.arange(0, WIDTH, 2) / WIDTH))
        self._positions = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, WIDTH).astype(np.float32)

    def layer(self, x: str, prefix: str) -> str:
        w = _prefixed(self._weights, prefix)
        for norm, name, block in (
            ("norm_feed_forward1", "feed_forward1", self._feed_forward),
            ("norm_self_att", "self_attn", self._attention),
            ("norm_conv", "conv", self._convolution),
            ("norm_feed_forward2", "feed_forward2", self._feed_forward),
        ):
            project = partial(self._normed_linear, x, *_weight_and_bias(w, norm))
            x = self.g.op("Add", x, block(project, f"{prefix}.{name}"))
        return self.g.op("LayerNormalization", x, *_weight_and_bias(w, "norm_out"), epsilon=1e-5)

    def _normed_linear(self, x: str, gain: Floats, shift: Floats, weight: Floats, bias: Floats | float = 0) -> str:
        """The layer norm's shift joins the linear bias, since its few huge values would waste the 8-bit range."""
        return self.g.linear(self.g.op("LayerNormalization", x, gain, epsilon=1e-5), weight, weight @ shift + bias)

    def _after_past(self, x: str, shape: list[int | str], axis: int, kept: tuple[str, str]) -> str:
        """Put the same value for earlier frames before `x`, and add the slice `kept` of both to the next past."""
        name = f"past{len(self.next_past)}"
        joined = self.g.op("Concat", self.g.input(name, shape), x, axis=axis)
        self.next_past[f"next_{name}"] = self.g.op("Slice", joined, *kept, [axis])
        return joined

    def _silu(self, x: str) -> str:
        return self.g.op("QuickGelu", x, alpha=1.0)

    def _feed_forward(self, project: _Projection, block: str) -> str:
        """The hidden units take the block's name, by which calibration finds them."""
        first, second, bias = self._pruning.feed_forward(self._weights, block)
        return self.g.linear(self.g.named(self._silu(project(first)), block), second / 2, bias / 2)

    def _attention(self, project: _Projection, block: str) -> str:
        """Queries, keys and values stay in the order frame, head, dimension, which `FusedMatMul` reads in place."""
        g, w = self.g, _prefixed(self._weights, block)
        scale = np.float32(HEAD_WIDTH**-0.5)
        content, position = w("bias_u") * scale, w("bias_v") * scale
        fused = np.concatenate([w("q_proj.weight") * scale, w("k_proj.weight"), w("v_proj.weight")])
        bias = np.concatenate([content.ravel(), np.zeros(2 * WIDTH, np.float32)])
        heads = g.op("Reshape", project(fused, bias), [-1, 3 * HEADS, HEAD_WIDTH])
        query, key, value = g.ops("Split", 3, heads, axis=1, num_outputs=3)
        key, value = (self._after_past(x, ["known", HEADS, HEAD_WIDTH], 0, self._kept) for x in (key, value))
        scores = g.op("FusedMatMul", query, key, transBatchA=1, transBatchB=1, transB=1)
        scores = g.op("Add", scores, self._relative_scores(query, position - content, w))
        mixed = g.op("FusedMatMul", g.op("Softmax", scores, axis=-1), value, transBatchB=1)
        return g.linear(g.op("Reshape", g.op("Transpose", mixed, perm=[1, 0, 2]), [1, -1, WIDTH]), w("o_proj.weight"))

    def _relative_scores(self, query: str, shift: Floats, w: Weights) -> str:
        """Score each shifted query against each distance, then skew the rows so that column j is for frame j."""
        g = self.g
        vectors = (w("relative_k_proj.weight") @ self._positions.T).reshape(HEADS, HEAD_WIDTH, -1)
        basis, table = _factorized(vectors, self._pruning.position_rank)
        query = g.op("Add", g.op("FusedMatMul", query, basis, transBatchA=1), shift[:, None] @ basis)
        by_distance = g.op("MatMul", query, g.op("Slice", table, *self._span, [2]))
        flat = g.op("Slice", g.op("Reshape", by_distance, [HEADS, -1]), *self._skew, [1])
        return g.op("Slice", g.op("Reshape", flat, self._skewed), [0], self._keys, [2])

    def _convolution(self, project: _Projection, block: str) -> str:
        g, w = self.g, _prefixed(self._weights, block)
        signal, gate = g.ops("Split", 2, project(w("pointwise_conv1.weight")[:, :, 0]), axis=2, num_outputs=2)
        x = g.op("Reshape", g.op("Mul", signal, g.op("Sigmoid", gate)), [1, 1, -1, WIDTH])
        x = self._after_past(x, [1, 1, _REACH_FRAMES, WIDTH], 2, self._kept_inputs)
        gain = w("norm.weight") / np.sqrt(w("norm.running_var") + np.float32(1e-5))
        kernel = (w("depthwise_conv.weight") * gain[:, None, None])[:, :, None, :]
        bias = w("norm.bias") - gain * w("norm.running_mean")
        x = g.op(
            "Conv", g.op("Transpose", x, perm=[0, 3, 1, 2]), kernel, bias, group=WIDTH, pads=[0, 0, 0, _REACH_FRAMES]
        )
        x = g.op("Reshape", g.op("Transpose", x, perm=[0, 2, 3, 1]), [1, -1, WIDTH])
        return g.linear(self._silu(x), w("pointwise_conv2.weight")[:, :, 0])


def _factorized(table: Floats, rank: int) -> tuple[Floats, Floats]:
    """Split each head's vectors for all distances into a basis of that rank, and their coordinates in it.

    The softmax ignores what all distances share, so that is taken out. Near distances count most in choosing the basis.
    """
    nearness = 1 / (1 + np.abs(np.arange(-MAX_FRAMES, MAX_FRAMES, dtype=np.float32)) / _NEAR_FRAMES)
    table = table - np.average(table, 2, nearness, keepdims=True)
    weighted = table * nearness
    basis = np.linalg.eigh(weighted @ weighted.mT).eigenvectors[:, :, -rank:]
    return basis, basis.mT @ table


def _predictor(g: Graph, w: Weights) -> None:
    """Write one step of the LSTM. A state is the projected output, then each layer's hidden and cell vectors."""
    x = g.input("token", ["batch"], np.int64)
    _, *before = g.ops("Split", 5, g.input("state", ["batch", 5 * DECODER_WIDTH]), axis=1, num_outputs=5)
    after = []
    for layer, (hidden, cell) in enumerate((before[:2], before[2:])):
        bias = w(f"lstm.bias_ih_l{layer}") + w(f"lstm.bias_hh_l{layer}")
        weight = w(f"lstm.weight_ih_l{layer}")
        from_input = g.linear(x, weight) if layer else g.lookup(x, w("embedding.weight") @ weight.T)
        gates = g.op("Add", from_input, g.linear(hidden, w(f"lstm.weight_hh_l{layer}"), bias))
        input_gate, forget_gate, content, output_gate = g.ops("Split", 4, gates, axis=1, num_outputs=4)
        kept = g.op("Mul", g.op("Sigmoid", forget_gate), cell)
        new_cell = g.op("Add", kept, g.op("Mul", g.op("Sigmoid", input_gate), g.op("Tanh", content)))
        x = g.op("Mul", g.op("Sigmoid", output_gate), g.op("Tanh", new_cell))
        after += [x, new_cell]
    g.save({"output": g.op("Concat", g.linear(x, *_weight_and_bias(w, "decoder_projector")), *after, axis=1)})


def _joint(g: Graph, w: Weights) -> None:
    hidden = g.input("activation", ["batch", DECODER_WIDTH])
    weight, bias = _weight_and_bias(w, "joint.head")
    tokens = g.linear(hidden, weight[:TOKENS], bias[:TOKENS])
    durations = g.op("Gemm", hidden, weight[TOKENS:], bias[TOKENS:], transB=1)  # rounding moves these few a long way
    g.save({"tokens": g.op("Softmax", tokens, axis=1), "durations": g.op("Softmax", durations, axis=1)})
