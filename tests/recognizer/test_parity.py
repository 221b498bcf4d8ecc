"""The whole network against Transformers, as `reference/make_parity.py` recorded it, and the pruned against the whole."""

import platform
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from helpers import REFERENCE

from earmark.recognizer.mel import log_mel
from earmark.recognizer.model import Model
from earmark.recognizer.onnx_graph import Graph
from earmark.recognizer.prepare import convert, download, pruning_for, weight_bits, write_probe
from earmark.recognizer.pruning import Pruning
from earmark.recognizer.search import search
from earmark.recognizer.words import best_words

EXPECTED = np.load(REFERENCE / "parity.npz")
SAMPLES = EXPECTED["samples"].astype(np.float32) / 32767


def distance(found, expected):
    """Return the median relative error of the rows. In silence, rounding moves a few frames far, to no effect."""
    expected = expected.astype(np.float32)
    return np.median(np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1))


TOLERANCES = {8: 0.2, 7: 0.2, "float": 0.002}


def float_linear(graph, x, weight, bias=None):
    product = graph.op("MatMul", x, weight.T)
    return product if bias is None else graph.op("Add", product, bias)


@contextmanager
def built(folder, pruning, bits):
    with pytest.MonkeyPatch.context() as patch:
        if bits == "float":
            patch.setattr(Graph, "linear", float_linear)
        convert(download(), pruning, folder, 8 if bits == "float" else bits)
    yield Model(folder)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="module", params=TOLERANCES)
def variant(request, tmp_path_factory):
    """The whole network with each precision of weights, and without rounding."""
    if request.param == 8 and weight_bits() == 7:
        pytest.skip("this processor overflows with 8-bit weights")
    with built(tmp_path_factory.mktemp("model"), Pruning(), request.param) as model:
        yield model, TOLERANCES[request.param]


def test_spectrogram():
    expected = EXPECTED["mel"][:52].astype(float)  # stored as 16-bit floats, hence the tolerance
    assert log_mel(SAMPLES)[::10] == pytest.approx(expected, abs=0.005, rel=0.001)


@pytest.mark.model
def test_encoder_and_text(variant):
    model, tolerance = variant
    frames = model.encode_upper(model.encode_lower(SAMPLES)[0])
    assert distance(frames, EXPECTED["frames"][: len(frames)]) < tolerance
    words = best_words(*search(model, frames), "en")
    assert " ".join(word.text for word in words) == str(EXPECTED["text"])


@pytest.mark.model
def test_predictor_and_joint(variant):
    model, tolerance = variant
    states = [model.initial_state]
    for token in [model.token_table.blank, *EXPECTED["tokens"]]:
        states.append(model.predict(np.array([token]), states[-1][None])[0])
    states = np.array(states[1:])
    assert distance(states[:, :640], EXPECTED["predictions"]) < tolerance / 2
    found = model.join(EXPECTED["frames"][:4].astype(np.float32), states[:4])
    for probabilities, logits in zip(found, np.split(EXPECTED["logits"].astype(float), [-5], axis=1), strict=True):
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        assert np.abs(probabilities - odds / odds.sum(axis=1, keepdims=True)).max() < tolerance / 2


@pytest.mark.model
def test_the_pruned_network_stays_close_to_the_whole_one(model, tmp_path):
    """Without rounding, the only difference from Transformers' whole network is the pruning."""
    with built(tmp_path, Pruning.load(), "float") as exact:
        for pruned, tolerance in ((exact, 0.1), (model, 0.2)):
            frames = pruned.encode_upper(pruned.encode_lower(SAMPLES)[0])
            assert 0.002 < distance(frames, EXPECTED["frames"][: len(frames)]) < tolerance
            assert " ".join(word.text for word in best_words(*search(pruned, frames), "en")) == str(EXPECTED["text"])


@pytest.mark.model
def test_the_pruning_goes_to_a_copy_of_its_own_weights_and_to_no_others(save):
    assert pruning_for(download()).checkpoint == pruning_for(None).checkpoint != ""
    save("other/tokenizer.json", "{}")
    assert pruning_for(save("other/model.safetensors", b"further trained").parent) == Pruning()


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="emulates an x86 processor")
def test_a_processor_without_vnni_gets_seven_bit_weights_which_are_exact_on_it(program, tmp_path):
    weight_bits()  # so that the emulated run need not write its probe
    write_probe(tmp_path, 7)
    check = (
        "import sys; from earmark.recognizer.prepare import *; print(weight_bits(), probe_is_exact(Path(sys.argv[1])))"
    )
    command = [program("qemu-x86_64"), "-cpu", "Haswell", sys.executable, "-c", check, tmp_path]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "7 True\n"
