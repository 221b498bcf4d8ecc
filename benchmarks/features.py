"""Every feature through each of its interfaces, on a usual input and on one ten times as large, in one run.

    python benchmarks/features.py [--processor] [PART...]

Each part, in `feature_parts`, says what its inputs are. $EARMARK_PEERS names a Python that has faster-whisper,
transformers, torch, jiwer and pysubs2; without it, those peers are left out. `--processor` counts the processor time of
earmark and its peers, which means more than the clock on a busy machine, but leaves out the browser's.
"""

import argparse
import gc
import logging
import tempfile
from pathlib import Path

from feature_parts import archives, captions, files, review, speech, studies, training
from feature_parts.stopwatch import Stopwatch

from earmark.system.processes import GC_THRESHOLD

PARTS = {
    "speech": speech.run,
    "captions": captions.run,
    "files": files.run,
    "archives": archives.run,
    "review": review.run,
    "training": training.run,
    "studies": studies.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--processor", action="store_true")
    asked = parser.parse_args()
    gc.set_threshold(GC_THRESHOLD)  # as the command does
    logging.disable()
    print("| Feature | Command | API | Page or server | Peer |\n|---|---|---|---|---|")
    for part in asked.parts or PARTS:
        watch = Stopwatch(asked.processor)
        for watch.scale in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                PARTS[part](watch, Path(scratch))
        watch.print_rows()
