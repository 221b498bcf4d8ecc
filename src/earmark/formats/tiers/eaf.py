"""ELAN's annotation format, EAF."""

import mimetypes
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from earmark.formats.fields import FormatError, seconds
from earmark.formats.tiers.tier import MILLISECOND, Annotation, Tier
from earmark.formats.xml import parse_xml, xml_safe
from earmark.text.languages import LANGUAGES
from earmark.text.words import printable
from earmark.transcript import Seconds

_NO_DATE = "1970-01-01T00:00:00Z"
"""The schema needs a date, but the same transcript should always give the same file."""
_UNALIGNED_SECONDS = 1.0

_Span = tuple[Seconds, Seconds]


def looks_like_eaf(text: str) -> bool:
    return text.lstrip().startswith("<") and "<ANNOTATION_DOCUMENT" in text[:5000]


def write_eaf(tiers: Sequence[Tier], language: str | None, audio: Path | None, folder: Path | None) -> str:
    """Return the file's text. It links to the `audio`, also by a relative path if the file's own `folder` is known."""
    from pympi.Elan import Eaf, to_adocument

    eaf = Eaf(author="")
    eaf.adocument["DATE"] = _NO_DATE
    eaf.header = {"MEDIA_FILE": "", "TIME_UNITS": "milliseconds"}
    eaf.remove_tier("default")
    if language in LANGUAGES:
        eaf.add_language(language)
    if audio:
        eaf.add_linked_file(*_link(audio, folder))
    for tier in tiers:
        eaf.add_linguistic_type(tier.kind, "Included_In" if tier.parent else None)
        eaf.add_tier(tier.name, tier.kind, tier.parent and tier.parent.name, part=tier.participant, language=language)
        for annotation in tier.annotations:
            eaf.add_annotation(tier.name, round(annotation.start * 1000), round(annotation.end * 1000), annotation.text)
    eaf.properties = [("lastUsedAnnotationId", eaf.maxaid)]
    root = to_adocument(eaf)
    slots = root.find("TIME_ORDER")
    slots[:] = sorted(slots, key=lambda slot: int(slot.get("TIME_VALUE")))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}'


def _link(audio: Path, folder: Path | None) -> tuple[str, str, str]:
    """Return the recording's URL, relative URL and media type as ELAN writes them, which is without escapes."""
    path, relative = Path(os.path.abspath(audio)), audio.name  # noqa: PTH100 - a link keeps the name that was given
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        relative = Path(os.path.relpath(path, folder or path.parent)).as_posix()
    url = f"file:///{path.as_posix().removeprefix('/')}"
    is_video = (mimetypes.guess_type(path.name)[0] or "").startswith("video")
    kind = "audio/x-wav" if path.suffix.lower() == ".wav" else "video/*" if is_video else "audio/*"
    return xml_safe(url), xml_safe(relative if relative.startswith("../") else f"./{relative}"), kind


def read_eaf(text: str) -> list[Tier]:
    """Return the tiers, with times from the start of the recording."""
    root = parse_xml(text, "ELAN")
    clock = _Clock(root)
    listed = {
        t.get("LINGUISTIC_TYPE_ID") for t in root.findall("LINGUISTIC_TYPE") if t.get("CONTROLLED_VOCABULARY_REF")
    }
    elements = root.findall("TIER")
    known, children = {element.get("TIER_ID") for element in elements}, defaultdict(list)
    for element in elements:
        children[element.get("PARENT_REF") if element.get("PARENT_REF") in known else None].append(element)
    tiers = []
    queue: list[tuple[Element, Tier | None]] = [(element, None) for element in children.pop(None, [])]
    for element, parent in queue:  # parents come first, because their children's times follow from theirs
        name, kind = printable(element.get("TIER_ID", "")), element.get("LINGUISTIC_TYPE_REF", "")
        participant = printable(element.get("PARTICIPANT", "")) or None
        annotations = sorted(clock.annotations(element, f"tier '{name[:40]}'"), key=lambda found: found.start)
        language = None if element.get("LANG_REF") == "und" else element.get("LANG_REF")
        tiers.append(tier := Tier(name, annotations, participant, parent, kind, language, coded=kind in listed))
        queue += [(child, tier) for child in children.pop(element.get("TIER_ID"), [])]
    return tiers


class _Clock:
    """Finds annotations' times. An annotation either names two time slots, or shares the times of another."""

    def __init__(self, root: Element) -> None:
        media = root.find("HEADER/MEDIA_DESCRIPTOR[@TIME_ORIGIN]")
        is_master = media is not None and media is root.find("HEADER/MEDIA_DESCRIPTOR")
        origin = media.get("TIME_ORIGIN") if media is not None and is_master else 0
        self._origin = seconds(origin, "the header", "the recording's offset", MILLISECOND)
        self._slots: dict[str | None, Seconds | None] = {}
        self._spans: dict[str | None, _Span] = {}
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
            key, value = slot.get("TIME_SLOT_ID"), slot.get("TIME_VALUE")
            place = f"time slot {key!r:.40}"
            self._slots[key] = None if value is None else self._origin + seconds(value, place, "its time", MILLISECOND)

    def annotations(self, tier: Element, place: str) -> Iterator[Annotation]:
        aligned = tier.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
        times = self._times([item.get(f"TIME_SLOT_REF{end}") for item in aligned for end in (1, 2)], place)
        for item, start, end in zip(aligned, times[::2], times[1::2], strict=True):
            if end < start:
                raise FormatError(f"{place}: the annotation at {start:g} s ends before it starts")
            self._spans[item.get("ANNOTATION_ID")] = start, end
            yield Annotation(start, end, item.findtext("ANNOTATION_VALUE", ""))
        parts: defaultdict[_Span, list[str]] = defaultdict(list)
        for item in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            if span := self._spans.get(item.get("ANNOTATION_REF")):
                self._spans[item.get("ANNOTATION_ID")] = span
                parts[span].append(item.findtext("ANNOTATION_VALUE", ""))
        yield from (Annotation(*span, " ".join(texts)) for span, texts in parts.items())

    def _times(self, keys: Sequence[str | None], place: str) -> list[Seconds]:
        """Return the slots' times. Slots that are not aligned are spread evenly between those that are."""
        last, waiting = self._origin, list[str | None]()

        def spread(step: Seconds) -> None:
            self._slots.update({key: last + step * number for number, key in enumerate(waiting, 1)})
            waiting.clear()

        for key in dict.fromkeys(keys):
            if key not in self._slots:
                raise FormatError(f"{place}: an annotation names the time slot {key!r:.40}, which the file lacks")
            if (time := self._slots[key]) is None:
                waiting.append(key)
            else:
                spread(max(time - last, 0) / (len(waiting) + 1))
                last = time
        spread(_UNALIGNED_SECONDS)
        return [self._slots[key] or 0.0 for key in keys]
