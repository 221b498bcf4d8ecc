"""An archive's hits, items and recordings, as lines of text or as JSON."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, is_dataclass
from itertools import chain
from typing import Any

from earmark.archive.records import Change, Correction, Entry, Hit, Item, Recording, Relabelling, Replacement
from earmark.cli.output import is_terminal
from earmark.transcript import clock

_REASONS = {
    "doubtful-terms": "doubtful search terms",
    "wordless-speech": "speech may be missing",
    "small-risks": "no term stands out, but small risks add up",
    "bad-recording": "this recording has proved worse than predicted",
}
_MATCHES = {"exact": "", "alternative": "[also heard]  ", "sound": "[sounds alike]  "}


def as_json(value: object) -> str:
    def plain(other: Any) -> Any:
        if is_dataclass(other) and not isinstance(other, type):
            return asdict(other)
        return os.fsencode(other).decode(errors="replace")

    return json.dumps(value, default=plain, ensure_ascii=False) + "\n"


def _bold(text: str, otherwise: str = "{}") -> str:
    return f"\x1b[1m{text}\x1b[0m" if is_terminal() else otherwise.format(text)


def hits(found: Sequence[Hit]) -> str:
    lines = []
    for hit in found:
        excerpt = hit.excerpt
        for start, end in reversed(hit.highlights):
            excerpt = excerpt[:start] + _bold(excerpt[start:end], "*{}*") + excerpt[end:]
        speaker = f"{hit.speaker}{'?' * hit.speaker_doubtful}  " if hit.speaker else ""
        lines.append(f"{hit.recording}  {clock(hit.time)}  {speaker}{_MATCHES[hit.match]}{excerpt}\n")
    return "".join(lines)


def items(found: Sequence[Item]) -> str:
    return "".join(
        f"{_bold(item.recording)}  {clock(item.start)}–{clock(item.end)}  {_REASONS[item.reason]}"
        f"{': ' * bool(item.doubts)}{', '.join(item.doubts)}\n    {item.text or '[…]'}\n"
        for item in found
    )


def replacements(found: Sequence[Replacement]) -> str:
    lines = []
    for p in found:
        place = clock(p.start) if p.kind == "words" else f"{p.kind}'s name"
        lines.append(f"{p.recording}  {place}  {p.before} {_bold(f'{p.text} → {p.replacement}', '[{}]')} {p.after}\n")
    return "".join(lines)


def corrections(found: Sequence[Correction]) -> str:
    lines = []
    for correction in found:
        renamed = [Relabelling(one.after, one.before, one.after) for one in correction.renamings]
        first, *others = chain[Change | Relabelling](correction.changes, correction.relabellings, renamed)
        place = first.recording + ("" if first.start is None else f" {clock(first.start)}")
        what = f"confirmed: {first.after}" if first.before == first.after else f"{first.before or '…'} → {first.after}"
        more = f", and {len(others):,} more" * bool(others) + " (undone)" * correction.undone
        lines.append(f"{correction.number}  {correction.time}  {correction.kind}  {place}  {what}{more}\n")
    return "".join(lines)


def entry_fields(entry: Entry) -> dict[str, object]:
    return {name: getattr(entry, name) for name in ("recording", "segment", "start", "end", "indexability", "text")}


def entries(found: Sequence[Entry]) -> str:
    return "".join(
        f"{_bold(e.recording)}  {clock(e.start)}–{clock(e.end)}  {e.indexability:.0%}\n    {e.text or '[…]'}\n"
        for e in found
    )


def recordings(found: Sequence[Recording]) -> str:
    width = max([9, *(len(recording.name) for recording in found)])
    rows = [("Recording", "Length", "Language", "Findable", "Corrected", "Audio")]
    for r in found:
        audio = "none" if r.audio is None else "yes" if r.audible else "missing"
        findable = "" if r.indexability is None else f"{r.indexability:.0%}"
        rows.append((r.name, clock(r.seconds), r.language or "", findable, f"{r.corrected}/{r.segments}", audio))
    return "".join(f"{a:<{width}}  {b:>8}  {c:<8}  {d:>8}  {e:>9}  {f}\n" for a, b, c, d, e, f in rows)
