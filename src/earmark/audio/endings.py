"""Telling audio and video files by their names."""

from pathlib import Path

AUDIO_ENDINGS = """wav flac aiff aif aifc w64 bwf caf wv ape au sph m4a m4b mp3 mp2 aac ogg oga opus spx wma amr 3gp
    ac3 mka mp4 m4v mov mkv webm avi wmv mpg mpeg mts m2ts ts mxf flv ogv""".split()
"""The best format for listening comes first."""


def is_audio(path: Path) -> bool:
    return path.suffix[1:].lower() in AUDIO_ENDINGS
