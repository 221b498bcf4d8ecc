"""Transcriber's `.trs` files, the format of the ESTER corpus."""

import re

from earmark.formats.fields import seconds
from earmark.formats.imported import Run, build_transcript, tokens_of
from earmark.formats.xml import parse_xml
from earmark.transcript import Transcript

_NOT_WORDS = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|\(\(|\)\)")


def read_trs(text: str, language: str | None) -> Transcript:
    root = parse_xml(text, "Transcriber")
    names = {speaker.get("id"): speaker.get("name") for speaker in root.iter("Speaker")}
    runs: list[Run] = []
    for index, turn in enumerate(root.iter("Turn"), 1):
        place = f"turn {index}"
        start, end = (seconds(turn.get(name), place, name) for name in ("startTime", "endTime"))
        speakers = {str(n): names.get(key) or key for n, key in enumerate(turn.get("speaker", "").split(), 1)}
        speaker, opened = speakers.get("1"), len(runs)
        runs.append(Run(tokens_of(_NOT_WORDS.sub("", turn.text or ""), speaker), start, end))
        for element in turn:
            if element.tag == "Sync":
                start = seconds(element.get("time"), place, "a Sync's time")
                for run in runs[opened:]:
                    run.end = start
                opened = len(runs)
            elif element.tag == "Who":
                speaker = speakers.get(element.get("nb", ""))
            if element.tag in ("Sync", "Who"):
                runs.append(Run([], start, end))
            runs[-1].tokens += tokens_of(_NOT_WORDS.sub("", element.tail or ""), speaker)
    return build_transcript(runs, language or root.get("{http://www.w3.org/XML/1998/namespace}lang"))
