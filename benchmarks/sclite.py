"""`earmark score` beside NIST's sclite (Debian's sctk), on NIST's own test files and on Earnings-21."""

import json
import re
import tempfile
from pathlib import Path

from common import DATA, EARMARK, row, timed


def both(name, reference, hypothesis):
    theirs = timed("sctk", "sclite", "-r", reference, "stm", "-h", hypothesis, "ctm", "-f", "0", "-o", "rsum", "stdout")
    total = [float(n) for n in re.findall(r"-?[\d.]+", re.search(r"\| Sum .*", theirs.output)[0])]
    ours = timed(*EARMARK, "score", reference, hypothesis, "--normalization", "literal", "--json")
    figures = json.loads(ours.output)
    spoken = json.loads(timed(*EARMARK, "score", reference, hypothesis, "--normalization", "spoken", "--json").output)
    nce = (f"{total[8]:.3f}", f"{figures['nce']:.3f}") if figures["nce"] is not None else ("", "")
    row(
        name,
        f"{total[6] / total[1]:.2%}",
        f"{figures['wer']:.2%}",
        *nce,
        f"{spoken['wer']:.2%}",
        f"{theirs.seconds:.1f}",
        f"{ours.seconds:.1f}",
    )


row("Files", "sclite's WER", "Ours", "sclite's NCE", "Ours", "Our WER, as spoken", "sclite's seconds", "Ours")
both("NIST lvc", DATA / "formats/nist/lvc_ref.stm", DATA / "formats/nist/lvc_hypc.ctm")
with tempfile.TemporaryDirectory() as folder:
    for part in ("reference", "strong", "weak", "unscored"):
        files = sorted((DATA / "archive/earnings21/test" / part).iterdir())
        Path(folder, part).write_bytes(b"".join(file.read_bytes() for file in files))
        if part != "reference":
            both(f"Earnings-21 {part}", Path(folder, "reference"), Path(folder, part))
