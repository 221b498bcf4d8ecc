"""Live captions: 10 s of speech, given as fast as it is taken, and a term added to a vocabulary of 900."""

from contextlib import closing

import numpy as np

import earmark
from earmark.audio.decode import read_audio
from earmark.audio.encode import encode
from feature_parts.inputs import rare_terms, talk
from feature_parts.stopwatch import browser_tab, fetch


def run(watch, folder):
    samples, terms = read_audio(talk(folder, 10 * watch.scale)[0]), rare_terms(folder, 900 * watch.scale)
    sound = encode([samples], "pcm_s16le", "wav", 0)
    watch.command("live", "live", "-", "-o", folder / "saved.srt", given=sound)
    transcriber, blocks = earmark.Transcriber(earmark.Confidence("live")), np.array_split(samples, 160 * watch.scale)
    watch.api("live", lambda: list(transcriber.live(iter([iter(blocks)]))))

    with closing(transcriber.live(iter([iter(blocks)]), "en", vocabulary=terms)) as captions:
        next(passes := (event for event in captions if isinstance(event, earmark.Partial)))
        feature = "live: add a term, and get the next words"
        watch.api(feature, lambda: (captions.add_term("Achterberg"), next(passes)), repeatable=False)

    (path := folder / "talk.wav").write_bytes(sound)
    with path.open("rb") as given, watch.serving("live", "-", "--serve", stdin=given) as link, browser_tab() as tab:
        next(line for line in watch.server.stderr if b"have ended" in line)
        watch.shown("live: open the captions", tab, lambda: tab.goto(link), "#screen p")
        download = link.replace("speaker#", "transcript?format=docx&token=")
        watch.page("live: download a Word file", lambda: fetch(download))
