"""The key to the page's marks. It lists only those that the transcript has, and the style sheet shows those in use."""

from collections.abc import Iterator

from earmark.formats.page.wording import SOUNDS_AS_IN, Wording
from earmark.options import Style
from earmark.transcript import GAP, Transcript


def legend(transcript: Transcript, wording: Wording, *, has_sounds: bool, has_unsure: bool) -> str:
    words = transcript.words
    entries = (
        ("doubtful", any(word.doubtful for word in words), wording["word"], wording["key_doubtful"]),
        ("wrong", any(word.wrong for word in words), wording["word"], wording["key_wrong"]),
        ("sounds", has_sounds, wording["word_sounds"], wording["key_sounds"]),
        ("gap", bool(transcript.gaps), GAP, wording["gap"]),
        ("speaker", has_unsure, wording["name"], wording["key_speaker"]),
    )
    items = "".join(
        f'<li class="for-{kind}"><span class="sample">{sample}</span> {meaning}</li>'
        for kind, applies, sample, meaning in entries
        if applies
    )
    return f'<ul id="legend" aria-label="{wording["legend"]}">{items}</ul>' * bool(items)


def key_to_sounds(transcript: Transcript, style: Style, wording: Wording) -> str:
    alphabets = "".join(_alphabets(transcript, style, wording))
    return f'<details id="alphabet" class="for-sounds"><summary>{wording["alphabet"]}</summary>{alphabets}</details>'


def _alphabets(transcript: Transcript, style: Style, wording: Wording) -> Iterator[str]:
    languages = {s.language or transcript.language for s in transcript.segments if any(w.doubtful for w in s.words)}
    simple = [code for code in SOUNDS_AS_IN if code in languages and style.alphabet == "simple"]
    for code in simple:
        pairs = (entry.replace("[", "<b>").replace("]", "</b>").split("=") for entry in SOUNDS_AS_IN[code].split())
        yield f'<ul lang="{code}">{"".join(f"<li><i>{sign}</i> {example}</li>" for sign, example in pairs)}</ul>'
    if len(simple) < len(languages):
        yield f"<p>{wording['ipa']}</p>"
