"""Getting Parakeet's weights and turning them, once, into graphs for this processor."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np

from earmark.errors import EarmarkError
from earmark.recognizer.cache import cached_folder
from earmark.recognizer.pruning import SHIPPED_PRUNING, Pruning
from earmark.system.checksums import digest_of
from earmark.system.onnx_sessions import open_session
from earmark.system.os_errors import os_errors_reported
from earmark.units import Floats

REPOSITORY = "nvidia/parakeet-tdt-0.6b-v3"
REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"

_TOKENIZER, WEIGHTS_FILE = "tokenizer.json", "model.safetensors"
_ONES = np.ones((16, 64), np.float32)
_GRAPH_VERSION = 4  # raise this number whenever `write_network` changes what it writes


def prepared_model(source: Path | None = None) -> Path:
    """Return the folder of graphs made from `source`, from $EARMARK_MODEL, or else from the hub's pinned revision."""
    if source is None and (named := os.environ.get("EARMARK_MODEL")):
        source = Path(named)
    bits, origin = weight_bits(), REVISION if source is None else _origin_of(source)
    name = f"parakeet-{origin[:12]}-v{_GRAPH_VERSION}-{digest_of(SHIPPED_PRUNING)[:8]}-{bits}bit"
    return cached_folder(name, lambda folder: convert(source or download(), pruning_for(source), folder, bits))


def pruning_for(source: Path | None) -> Pruning:
    """Return the shipped pruning for the hub's weights or an exact copy of them, and none for any other checkpoint."""
    return Pruning.load() if source is None or _origin_of(source) == REVISION else Pruning()


def _origin_of(source: Path) -> str:
    """Return the hub's revision for a copy of its weights, or else their digest, so that copies share their graphs."""
    with os_errors_reported(source, f"--model or EARMARK_MODEL must name a folder with the files of {REPOSITORY}"):
        present = {path.name for path in source.iterdir() if path.is_file()}
        if missing := {_TOKENIZER, WEIGHTS_FILE} - present:
            raise FileNotFoundError(f"has no readable {' or '.join(sorted(missing))}")
        status = (source / WEIGHTS_FILE).stat()
    stamp = f"{(source / WEIGHTS_FILE).resolve()} {status.st_size} {status.st_mtime_ns}".encode(errors="replace")

    def remember(folder: Path) -> None:
        (folder / "sha256").write_text(digest_of(source / WEIGHTS_FILE), encoding="ascii")

    remembered = cached_folder(f"digest-{hashlib.sha256(stamp).hexdigest()[:12]}", remember)
    digest = (remembered / "sha256").read_text(encoding="ascii")
    return REVISION if digest == Pruning.load().checkpoint else digest


def weight_bits() -> int:
    """Return 8, or 7 on a processor that gets a worst-case 8-bit product wrong.

    On x86 without VNNI, ONNX Runtime multiplies with VPMADDUBSW, which adds pairs of products in 16 bits. Those sums
    can overflow with 8-bit weights, and cannot with 7-bit ones.
    """
    return 8 if probe_is_exact(cached_folder("probe-v1", lambda folder: write_probe(folder, 8))) else 7


def write_probe(folder: Path, bits: int) -> None:
    """Write a graph of one matrix product, whose weights and activations all take their largest value."""
    from earmark.recognizer.onnx_graph import Graph

    graph = Graph(folder / "probe.onnx", bits)
    graph.save({"output": graph.linear(graph.input("x", _ONES.shape), _ONES)})


def probe_is_exact(folder: Path) -> bool:
    return np.allclose(open_session(folder / "probe.onnx").run(None, {"x": _ONES})[0], _ONES.shape[1], rtol=1e-3)


def download() -> Path:
    """Return the model's folder in the Hugging Face cache, downloading the files that it lacks."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    from earmark.system.console import console

    if not isinstance(try_to_load_from_cache(REPOSITORY, WEIGHTS_FILE, revision=REVISION), str):
        console.print(f"Downloading {REPOSITORY} (2.5 GB, CC BY 4.0) from huggingface.co.")
    try:
        paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in (_TOKENIZER, WEIGHTS_FILE)]
    except Exception as error:  # the client passes on its transports' own exceptions
        remedy = "check the connection and the free space and run again, or name a copy of it with --model"
        raise EarmarkError(f"cannot download {REPOSITORY}; {remedy} ({str(error).partition(chr(10))[0]})") from error
    return Path(paths[0]).parent


def convert(source: Path, pruning: Pruning, folder: Path, bits: int) -> None:
    from safetensors import SafetensorError, safe_open

    from earmark.recognizer.network import LAYERS, TOKENS, write_network
    from earmark.system.console import console, progress_bar

    def weights(name: str) -> Floats:
        with safe_open(source / WEIGHTS_FILE, "numpy") as file:  # reopened each time, or all 2.5 GB would stay mapped
            return np.asarray(file.get_tensor(name), np.float32)

    console.print(f"Preparing the model for this processor, once: under 1 GB in {folder.parent}.")
    if not pruning.blocks:
        console.print("These weights differ from the published ones, so they are kept whole and will run slower.")
    try:
        numbers = json.loads((source / _TOKENIZER).read_bytes())["model"]["vocab"]
        if len(numbers) != TOKENS - 1:
            raise ValueError(f"it has {len(numbers)} tokens")
        (folder / "tokens.json").write_text(json.dumps(sorted(numbers, key=numbers.get)), encoding="utf-8")
        (folder / "checkpoint.txt").write_text(pruning.checkpoint, encoding="ascii")
        with progress_bar() as bar:
            task = bar.add_task("Preparing", total=LAYERS)
            write_network(weights, pruning, folder, bits, lambda: bar.advance(task))
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise EarmarkError(f"{source}: is not a whole copy of {REPOSITORY} ({error}); fetch it again") from error
