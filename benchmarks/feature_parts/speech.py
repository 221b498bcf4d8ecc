"""Recognising files: 30 s of speech by several people, with 900 terms where there is a vocabulary."""

from common import PEERS, whisper_model
from openai import DefaultHttpxClient, OpenAI

import earmark
from feature_parts.inputs import rare_terms, talk


def run(watch, folder):
    (audio, said), terms = talk(folder, 30 * watch.scale), rare_terms(folder, 900 * watch.scale)
    watch.command(feature := "transcribe, with speakers", "transcribe", audio)
    watch.api(feature, lambda: earmark.transcribe(audio))
    with watch.serving("serve") as url:
        client = OpenAI(base_url=url, api_key="none", max_retries=0, http_client=DefaultHttpxClient(trust_env=False))
        create = client.audio.transcriptions.create
        watch.page(feature, lambda: create(model="earmark", file=audio, response_format="diarized_json"))
    watch.peer_script(feature, "faster-whisper small", "whisper_peer.py", PEERS and whisper_model(), "en", audio)
    watch.command(feature := "transcribe, with a vocabulary", "transcribe", audio, "--vocabulary", terms)
    watch.api(feature, lambda: earmark.transcribe(audio, vocabulary=terms), repeatable=False)
    watch.api("align", lambda: earmark.align(audio, said))
    watch.command("align", "align", audio, said)
    watch.peer_script("align", "wav2vec 2.0 base", "peers.py", "align", audio, said)
