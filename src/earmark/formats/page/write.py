"""Writing a transcript as a self-contained web page. It holds every kind of mark, and its style sheet shows one."""

import base64
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from pathlib import Path

from earmark.captions.marks import check_oracle, sound_runs
from earmark.captions.paragraphs import Part, paragraphs
from earmark.captions.voices import Voice
from earmark.errors import EarmarkError
from earmark.formats.page.legend import key_to_sounds, legend
from earmark.formats.page.wording import WORDING, Wording
from earmark.options import Style
from earmark.text.words import split_punctuation
from earmark.transcript import GAP, Gap, Segment, Transcript, Word, clock

_HERE = Path(__file__).parent
_VOICE_STYLES = 6
_SCRIPTS = ("text.js", "player.js", "marks.js", "copy.js")
_LONG_WORDS = 15_000
"""In a transcript of more words than this, the browser lays out only the passages near the view."""


def write_html(transcript: Transcript, style: Style, name: str, audio: Path | None) -> str:
    check_oracle(transcript, style)
    interface = "fr" if transcript.language == "fr" else "en"
    wording, words = WORDING[interface], transcript.words
    passages = "\n".join(_passages(transcript, style, wording))
    has_sounds, has_reference = 'class="run"' in passages, any(word.wrong is not None for word in words)
    offered = {"none": True, "underline": True, "phonetic": has_sounds, "oracle": has_reference}
    chosen = style.marks if style.marks and offered[style.marks] else "underline"
    choices = "".join(
        f'<label><input type="radio" name="marks" value="{mode}"{" checked" * (mode == chosen)}>'
        f"<span>{wording[mode]}</span></label>"
        for mode, available in offered.items()
        if available
    )
    confidences = {word.confidence for word in words}
    scored = None not in confidences or bool(confidences - {None, 1})  # a corrected word is certain, but no score
    script = "\n".join(['"use strict";', *((_HERE / file).read_text(encoding="utf-8") for file in _SCRIPTS)])
    has_unsure = ' unsure"><button' in passages
    fields = wording | {
        "interface": interface,
        "language": escape(transcript.language or interface),
        "title": escape(name),
        "summary": wording["count" if scored else "unscored"].format(len(words), sum(word.doubtful for word in words)),
        "style": (_HERE / "page.css").read_text(encoding="utf-8"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "choose": wording["choose_live" if transcript.is_live else "choose"],
        "choices": choices,
        "beside_checked": " checked" * style.beside,
        "passages": passages,
        "legend_html": legend(transcript, wording, has_sounds=has_sounds, has_unsure=has_unsure),
        "alphabet_html": key_to_sounds(transcript, style, wording) * has_sounds,
        "kinds": " ".join(["live"] * transcript.is_live + ["long"] * (len(words) > _LONG_WORDS)),
        "source": f' src="data:audio/mpeg;base64,{_base64_mp3(audio, transcript)}"' if audio else "",
    }
    return (_HERE / "page.html").read_text(encoding="utf-8").format_map(fields)


def _base64_mp3(audio: Path, transcript: Transcript) -> str:
    """Encode the audio as MP3 at a constant bit rate, which every browser plays and seeks in exactly."""
    from earmark.audio.decode import AudioFile
    from earmark.audio.encode import encode
    from earmark.audio.tracks import tracks_present

    blocks = AudioFile(audio, tracks_present(audio, transcript.tracks), transcript.language).blocks()
    return base64.b64encode(encode(blocks, "libmp3lame", "mp3", 32_000)).decode()


def _passages(transcript: Transcript, style: Style, wording: Wording) -> Iterator[str]:
    numbers: dict[str | None, int] = {}
    previous = None
    for paragraph in paragraphs(transcript, doubts=True):
        parts = [_part(part, transcript, style, wording) for part in paragraph.parts]
        start, voice, kinds, name = parts[0][0], paragraph.voice, "passage", ""
        shown = clock(start).removeprefix("0:")
        if voice:
            number = numbers.setdefault(voice.name, len(numbers))
            kinds += f" voice voice-{number % _VOICE_STYLES}" + " unsure" * voice.doubtful
            name = _name(voice, wording, again=number == previous) * paragraph.opens_turn
            previous = number
        yield (
            f'<div class="{kinds}"><button data-from="{start}" aria-label="{wording["play"]} {shown}">{shown}</button>'
            f"<p>{name}{' '.join(html for _, html in parts)}</p></div>"
        )


def _name(voice: Voice, wording: Wording, *, again: bool) -> str:
    """A name comes `again` where only the doubt changes, and is then hidden along with the marks."""
    name, doubt = voice.shown_name, wording["doubtful_speaker"]
    bare = len(name) == 1 or name.isdigit()
    mark = f'<span role="img" aria-label="{doubt}" title="{doubt}">{voice.question_mark}</span>' * voice.doubtful
    return f'<b class="speaker{" again" * again}">{(wording["speaker"] + " ") * bare}{escape(name)}{mark}</b> '


def _part(part: Part, transcript: Transcript, style: Style, wording: Wording) -> tuple[float, str]:
    segment, gaps = part
    items = list(_timed_html(segment, style, segment.language or transcript.language, wording))
    items += [_gap(gap, wording) for gap in gaps]
    items.sort(key=lambda item: item[0])
    text = " ".join(html for _, html in items)
    return items[0][0], f'<span lang="{escape(segment.language)}">{text}</span>' if segment.language else text


def _timed_html(segment: Segment, style: Style, language: str | None, wording: Wording) -> Iterator[tuple[float, str]]:
    words, runs = segment.words, []
    with suppress(*[] if style.marks == "phonetic" else [EarmarkError]):  # an unknown language has no sounds
        runs = list(sound_runs(words, style, language))
    done = 0
    for first, last, run in runs:
        yield from ((word.start, _word(word, wording)) for word in words[done:first])
        written = " ".join(_word(word, wording) for word in words[first:last])
        sounds = f'<span class="sounds" data-at="{run.start}" data-until="{run.end}">{escape(run.body)}</span>'
        opening, closing = (edge and f'<span class="edge">{escape(edge)}</span>' for edge in (run.opening, run.closing))
        heard = f'<span class="heard">{opening}{sounds}{closing}</span>'
        yield run.start, f'<span class="run"><span class="written">{written}</span> {heard}</span>'
        done = last
    yield from ((word.start, _word(word, wording)) for word in words[done:])


def _word(word: Word, wording: Wording) -> str:
    timed = f'data-at="{word.start}" data-until="{word.end}"'
    if not (word.doubtful or word.wrong):
        return f"<span {timed}>{escape(word.text)}</span>"
    opening, body, closing = map(escape, split_punctuation(word.text))
    notes = (
        [] if word.confidence is None else [wording["sure"].format(word.confidence).replace("%", wording["percent"])]
    )
    notes += [
        f"{wording['or']} {wording['quoted'].format(other.text) if other.text else wording['nothing']}"
        for other in word.alternatives
    ]
    kinds = " ".join(kind for kind, applies in (("doubtful", word.doubtful), ("wrong", word.wrong)) if applies)
    return f'{opening}<mark class="{kinds}" {timed} title="{escape(", ".join(notes))}">{body}</mark>{closing}'


def _gap(gap: Gap, wording: Wording) -> tuple[float, str]:
    label = f'role="img" aria-label="{wording["gap"]}" title="{wording["gap"]}"'
    return gap.start, f'<span class="gap" data-at="{gap.start}" data-until="{gap.end}" {label}>{GAP}</span>'
