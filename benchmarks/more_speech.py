"""Lay out more public speech in the data folder: `more_speech.py SIMSAMU COMMON_VOICE LIBRISPEECH`.

SIMSAMU is a copy of the data set medkit/simsamu, with each call's audio beside its JSON file. It becomes `calls/train`,
`calls/dev` and `calls/test`, which are different sessions with different speakers. COMMON_VOICE is a checkout of
omnilingo/rsample-100-cv-corpus-6.1-2020-12-11, with 100 clips a language. It becomes `voices-train` and `voices-test`.
LIBRISPEECH is a folder with one clip for each reader of train-clean-100, as Resemblyzer's repository has. It becomes
`readers`, which has no text.
"""

import csv
import json
import re
import shutil
import sys
from pathlib import Path

from common import DATA, clips

SESSIONS = {"dj_202": "train", "reu": "dev", "dj_mai": "test"}
LANGUAGES = "cs de el es et fi hu it lt lv mt nl pl pt ro ru sl sv-SE".split()
HELD_OUT_CLIPS = 25


def calls(source):
    for notes in sorted(source.glob("*/*.json")):
        audio = [path for path in notes.parent.glob(f"{notes.stem}.*") if path.suffix in (".m4a", ".wav")]
        parts = [part for session, part in SESSIONS.items() if notes.stem.startswith(session)]
        if not (audio and parts):
            continue
        (folder := DATA / "calls" / parts[0]).mkdir(parents=True, exist_ok=True)
        lines = []
        for turn in sorted(json.loads(notes.read_bytes())["monologues"], key=lambda turn: turn["start"]):
            text = "".join(" " * (term["type"] == "WORD") + term["text"] for term in turn["terms"])
            words = re.sub(r"\[.*?\]|<.*?>|\(.*?\)", " ", text.replace("\u200b", "")).split()
            if any(map(str.isalnum, "".join(words))):
                times = f"{turn['start']:.2f} {turn['end']:.2f}"
                lines.append(f"{notes.stem} 1 {turn['speaker']['id']} {times} {' '.join(words)}\n")
        (folder / f"{notes.stem}.stm").write_text("".join(lines), encoding="utf-8")
        shutil.copy(audio[0], folder)


def manifest(name, rows):
    lines = ("\t".join(map(str, row)) + "\n" for row in [("audio", "language", "corpus", "speaker", "text"), *rows])
    (DATA / "speech" / f"{name}.tsv").write_text("".join(lines), encoding="utf-8")


def voices(source):
    parts, tested = {"train": [], "test": []}, {clip.speaker for name in ("test-en", "test-fr") for clip in clips(name)}
    for code in LANGUAGES:
        with (source / code / "validated.tsv").open(encoding="utf-8") as file:
            table = [row for row in csv.reader(file, delimiter="\t") if row[0] != "client_id"]
        rows = sorted((f"cv_{client[:10]}", path, text) for client, path, text, *_ in table)
        rows = [row for row in rows if row[0] not in tested]
        held_out = {speaker for speaker, *_ in rows[:HELD_OUT_CLIPS]}
        for speaker, path, text in rows:
            row = source / code / "clips" / path, code[:2], "commonvoice", speaker, text
            parts["test" if speaker in held_out else "train"].append(row)
    for part, rows in parts.items():
        manifest(f"voices-{part}", rows)


def readers(source):
    known = {clip.speaker for name in ("train-en", "test-en", "long-en") for clip in clips(name)}
    found = ((path, f"ls_{path.name.partition('-')[0]}") for path in sorted(source.rglob("*.flac")))
    manifest("readers", [(path, "en", "librispeech", speaker, "") for path, speaker in found if speaker not in known])


if __name__ == "__main__":
    for lay_out, folder in zip((calls, voices, readers), sys.argv[1:], strict=True):
        lay_out(Path(folder).resolve())
