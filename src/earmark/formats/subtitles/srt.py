"""SubRip subtitles, read and written."""

from earmark.formats.subtitles.cues import cue_block, split_cues
from earmark.formats.subtitles.speech import transcript_of
from earmark.formats.subtitles.writing import subtitles_of
from earmark.options import Style
from earmark.transcript import Transcript


def read_srt(text: str, language: str | None) -> Transcript:
    return transcript_of(split_cues(text), language)


def write_srt(transcript: Transcript, style: Style, name: str = "transcript") -> str:
    """The cues keep their own numbers, unless one has none or some cues have gone."""
    cues = subtitles_of(transcript, style, "srt", name).cues
    whole = transcript.subtitles and len(cues) == len(transcript.subtitles.cues)
    numbered = whole and all(cue.identifier.isdigit() for cue in cues)
    return "".join(cue_block(cue, cue.identifier if numbered else str(n), ",") for n, cue in enumerate(cues, 1))
