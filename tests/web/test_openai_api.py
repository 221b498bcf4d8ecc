"""`earmark serve`, as OpenAI's own client and curl see it. Every client is pointed at a server on loopback."""

import json
import math
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse

import numpy as np
import openai
import pytest
from helpers import file_names, served, until
from openai.types import ErrorObject, Model, audio
from scipy.io import wavfile

import earmark
from earmark.audio.decode import read_audio
from earmark.audio.encode import encode
from earmark.options import RecognizerSettings
from earmark.pipeline.pieces import PieceRecognizer
from earmark.pipeline.sharing import SharedPipeline
from earmark.web.openai_api.app import Limits, TranscriptionApi
from earmark.web.server import Address, serving

pytestmark = pytest.mark.model

ROUTE, FORM = "/v1/audio/transcriptions", {"Content-Type": "multipart/form-data; boundary=edge"}


@pytest.fixture(scope="module")
def pipeline():
    return SharedPipeline(RecognizerSettings(threads=2), most_seconds=300)


@pytest.fixture(scope="module")
def talk(examples):
    return read_audio(examples / "talk.mp3")


@pytest.fixture(scope="module")
def clip(talk):
    return "clip.flac", encode([talk[:24_000]], "flac", "flac", 0)


@pytest.fixture(scope="module")
def long(talk):
    """Forty pieces."""
    return "long.flac", encode([np.pad(talk[:24_000], (0, 48_000))] * 40, "flac", "flac", 0)


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.glob("earmark-*"))


def client_of(url, key="any"):
    assert url.startswith("http://127.0.0.1:")
    return openai.OpenAI(
        base_url=url, api_key=key, max_retries=0, http_client=openai.DefaultHttpxClient(trust_env=False)
    )


@contextmanager
def api_of(pipeline, places=32, **limits):
    address = Address("127.0.0.1", 0)
    api = TranscriptionApi(address, pipeline, None, Limits(places, **limits))
    with serving(api.app, address), client_of(f"{address.local}/v1") as client:
        yield client


@pytest.fixture(scope="module")
def client(pipeline):
    with api_of(pipeline, upload_bytes=1 << 23) as made:
        yield made


def ask(client, file, **fields):
    return client.audio.transcriptions.create(model="whisper-1", file=file, **fields)


def valid(kind, client, file, **fields):
    """The client builds its objects without checking them, so check the JSON against its types."""
    raw = client.audio.transcriptions.with_raw_response.create(model="whisper-1", file=file, **fields)
    return kind.model_validate_json(raw.text, strict=True)


def form(content):
    return b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n%b\r\n--edge--\r\n' % content


def begun(client, body, sent=None):
    """A connection that has sent that many of the body's bytes."""
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    head = f"POST {ROUTE} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM['Content-Type']}\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body[:sent])
    return connection


def failure(answer):
    (error,) = json.load(answer).values()
    assert set(error) == {"message", "type", "param", "code"}
    return answer.status, ErrorObject.model_validate(error, strict=True).message


def failure_on(connection):
    with connection, HTTPResponse(connection) as answer:
        answer.begin()
        return *failure(answer), answer.headers["Retry-After"]


@pytest.fixture
def pieces(monkeypatch):
    """Each piece that is recognised, by the number of cores that it gets."""
    cores, recognize = [], PieceRecognizer.__call__

    def noted(self, piece, choice):
        cores.append(self.model.threads)
        return recognize(self, piece, choice)

    monkeypatch.setattr(PieceRecognizer, "__call__", noted)
    return cores


def test_verbose_json_has_the_commands_words_and_whispers_figures(client, transcriber, examples):
    expected, both = transcriber.transcribe(path := examples / "cours.mp3"), ["word", "segment"]
    found = valid(
        audio.TranscriptionVerbose, client, path, response_format="verbose_json", timestamp_granularities=both
    )
    assert (found.language, found.text, found.usage.seconds) == ("french", expected.text, 11)
    assert found.duration == pytest.approx(len(read_audio(path)) / 16_000, abs=0.001)
    assert [(w.start, w.end, w.confidence, w.doubtful) for w in found.words] == [
        (w.start, w.end, w.confidence, w.doubtful) for w in expected.words
    ]
    assert [word.word for word in found.words[:4]] == ["Bonjour", "à", "tous", "Aujourd'hui"]
    assert "".join(segment.text for segment in found.segments) == f" {found.text}"
    for theirs, ours in zip(found.segments, expected.segments, strict=True):
        assert theirs.avg_logprob == pytest.approx(np.log([word.confidence for word in ours.words]).mean(), abs=1e-5)
        assert theirs.no_speech_prob < 0.01 and 0.5 < theirs.compression_ratio < 2.4


def test_the_other_formats_hold_the_same_words(client, clip, save):
    plain = valid(audio.Transcription, client, clip, include=["logprobs"], temperature=0.2, chunking_strategy="auto")
    assert plain.text.startswith("Good morning") and [each.code for each in plain.languages] == ["en"]
    assert "".join(each.token for each in plain.logprobs) == plain.text
    assert all(math.log(0.5) < each.logprob <= 0 for each in plain.logprobs[:2])
    assert ask(client, clip, response_format="text") == f"{plain.text}\n"
    for kind, opening in (("srt", "1\n00:00:00,"), ("vtt", "WEBVTT\n")):
        subtitles = ask(client, clip, response_format=kind)
        assert subtitles.startswith(opening) and earmark.convert(save(f"a.{kind}", subtitles)).text == plain.text
    verbose = ask(client, clip, response_format="verbose_json")
    assert verbose.segments and verbose.words is None
    *deltas, done = ask(client, clip, stream=True)
    assert "".join(event.delta for event in deltas) == done.text == plain.text


def test_only_diarized_json_names_the_speakers(client, talk, examples, tmp_path):
    sides = np.zeros((160_000, 2), np.float32)
    sides[:64_000, 0], sides[80_000:144_000, 1] = talk[:64_000], read_audio(examples / "cours.mp3")[:64_000]
    wavfile.write(call := tmp_path / "call.wav", 16_000, sides)
    found = valid(audio.TranscriptionDiarized, client, call, response_format="diarized_json")
    assert (found.segments[0].speaker, found.segments[-1].speaker) == ("A", "B")
    subtitles = ask(client, call, response_format="vtt")
    assert "Bonjour" in subtitles and "<" not in subtitles


@pytest.mark.parametrize(
    "hint",
    [
        {"prompt": "Achterberg, Siobhán"},
        {"prompt": "and then we met Siobhán Achterberg, who"},
        {"keywords": ["Achterberg"]},
    ],
)
def test_a_prompt_is_a_vocabulary(client, talk, hint):
    sentence = "a.flac", encode([talk[76_000:168_000]], "flac", "flac", 0)
    assert "Achterberg" in ask(client, sentence, **hint).text
    assert "Achterberg" not in ask(client, sentence).text


def test_a_language_is_obeyed_and_silence_has_no_words(client, clip):
    for given in ({"language": "fr-CA"}, {"languages": ["fr"]}):
        assert ask(client, clip, response_format="verbose_json", **given).language == "french"
    silence = "a.flac", encode([np.zeros(8000)], "flac", "flac", 0)
    found = valid(audio.TranscriptionVerbose, client, silence, response_format="verbose_json", language="auto")
    assert (found.text, found.segments, found.duration) == ("", [], 0.5)


def test_the_models_are_listed(client):
    names = [Model.model_validate(model.to_dict(), strict=True).id for model in client.models.list()]
    assert "whisper-1" in names and [client.models.retrieve(name).id for name in names] == names


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"response_format": "docx"}, "response_format"),
        ({"language": "ja"}, "language"),
        ({"language": "en", "languages": ["fr"]}, "languages"),
        ({"timestamp_granularities": ["word"]}, "timestamp_granularities"),
        ({"timestamp_granularities": ["letter"], "response_format": "verbose_json"}, "timestamp_granularities"),
        ({"include": ["logprobs"], "response_format": "srt"}, "include"),
        ({"stream": True, "response_format": "srt"}, "stream"),
        ({"temperature": float("nan")}, "temperature"),
        ({"keywords": ["?"]}, "keywords"),
        ({"known_speaker_names": ["agent"]}, "known_speaker_names"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(client, clip, fields, param):
    with pytest.raises(openai.BadRequestError) as refused:
        ask(client, clip, **fields)
    assert (refused.value.param, refused.value.type) == (param, "invalid_request_error")


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status", "message"),
    [
        ("POST", ROUTE, form(b""), FORM, 400, "a: is empty"),
        ("POST", ROUTE, form(b"no sound"), FORM, 400, "a: is not audio"),
        ("POST", ROUTE, form(b"ffconcat version 1.0\nfile a\n"), FORM, 400, "a: is a playlist"),
        ("POST", ROUTE, b"no form", FORM, 400, "the form cannot be read"),
        ("POST", ROUTE, b"--edge--\r\n", FORM, 400, "send the recording"),
        ("POST", ROUTE, b"{}", {"Content-Type": "application/json"}, 400, "send the recording"),
        ("POST", ROUTE, None, FORM | {"Content-Length": str(1 << 24)}, 413, "the request is over the limit of 8 MB"),
        ("POST", ROUTE, [form(bytes(1 << 23))], FORM, 413, "the request is over the limit of 8 MB"),
        ("POST", ROUTE, form(b""), FORM | {"Origin": "http://example.org"}, 403, "this server does not answer other"),
        ("GET", "/v1/models", None, {"Sec-Fetch-Site": "cross-site"}, 403, "this server does not answer other"),
        ("GET", "/v1/models", None, {"Host": "example.org"}, 403, "this server answers only as localhost"),
        ("GET", "/v1/models/gpt", None, {}, 404, "there is no model"),
        ("GET", ROUTE, None, {}, 405, "there is no GET"),
        ("POST", "/audio/transcriptions", form(bytes(1 << 20)), FORM, 404, "there is no POST"),
        ("POST", "/v1/audio/translations", form(bytes(1 << 20)), FORM, 404, "earmark does not translate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_failure_has_openais_shape(client, method, path, body, headers, status, message):
    with closing(HTTPConnection("127.0.0.1", client.base_url.port, timeout=60)) as server:
        server.request(method, path, body, headers)
        found, said = failure(server.getresponse())
    assert found == status and said.startswith(message)


def test_a_fault_in_the_server_fails_one_request_only(client, clip, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(openai.InternalServerError) as failed:
        patch.setattr(PieceRecognizer, "__call__", lambda *_: 1 / 0)
        ask(client, clip)
    assert failed.value.response.headers["connection"] == "close"
    assert failed.value.type == "server_error" and ask(client, clip).text


def test_a_recording_past_the_limits_is_refused_unheard(client, ffmpeg, pieces):
    looped = ["-af", "apad=whole_dur=310", "-ar", "8000"]
    for path, message in (
        (ffmpeg("stated.flac", *looped), "stated.flac: lasts longer than the limit of 0:05:00"),
        (ffmpeg("unstated.mka", *looped, "-c:a", "flac", "-live", "1"), "lasts longer"),
        (ffmpeg("tracks.mka", *["-map", "0"] * 17, "-t", "1", "-c", "copy"), "more than 16 audio tracks"),
    ):
        with pytest.raises(openai.BadRequestError, match=message):
            ask(client, path)
    assert not pieces


def test_a_recording_that_understates_its_length_is_stopped_at_the_limit(client):
    content = bytearray(encode([np.zeros(16_000 * 310)], "flac", "flac", 0))
    content[22:26] = (16_000).to_bytes(4, "big")
    with pytest.raises(openai.BadRequestError, match="lasts longer"):
        ask(client, ("a.flac", bytes(content)))


def test_twenty_clients_each_get_their_own_answer(client, talk):
    def answer(number):
        sound = encode([np.pad(talk[:16_000], (0, 1600 * number))], "flac", "flac", 0)
        try:
            found = ask(client, ("same.flac", sound if number % 4 else b"noise"), response_format="verbose_json")
        except openai.BadRequestError:
            return None
        return round(10 * found.duration) - 10, found.text[:12]

    with ThreadPoolExecutor(20) as clients:
        assert list(clients.map(answer, range(20))) == [(n, "Good morning") if n % 4 else None for n in range(20)]


def test_a_short_recording_passes_a_long_one_whose_work_ends_when_it_hangs_up(client, clip, long, pieces, temporary):
    with begun(client, form(long[1])):
        until(lambda: pieces)
        assert ask(client, clip).text.startswith("Good morning")
    until(lambda: not list(temporary.iterdir()))
    assert len(pieces) < 30 and 1 in pieces


def test_a_lone_piece_gets_both_cores(client, clip, pipeline, pieces):
    until(lambda: not pipeline._pool.unfinished)
    pieces.clear()
    assert ask(client, clip).text and pieces == [2]


def test_a_full_queue_refuses_before_the_upload_until_a_place_is_freed(pipeline, clip, monkeypatch):
    held, free, recognize = threading.Event(), threading.Event(), PieceRecognizer.__call__
    monkeypatch.setattr(PieceRecognizer, "__call__", lambda *given: (held.set(), free.wait(60), recognize(*given))[2])

    def is_served():
        with pytest.raises(openai.APIStatusError) as refused:
            ask(client, ("a", b""))
        return not isinstance(refused.value, openai.RateLimitError)

    with api_of(pipeline, places=1) as client:
        with begun(client, form(clip[1]), sent=200):
            until(lambda: not is_served())
        until(is_served)
        with begun(client, form(clip[1])):
            assert held.wait(60)
            status, _, retry_after = failure_on(begun(client, form(clip[1]), sent=0))
            free.set()
        assert (status, retry_after) == (429, "5")
        until(is_served)


def test_a_stalled_upload_loses_its_place(pipeline, clip):
    with api_of(pipeline, stalled_seconds=0.1) as client:
        assert failure_on(begun(client, form(clip[1]), sent=200))[0] == 408


def test_the_command_wants_its_token_takes_curl_and_stops_cleanly(clip, long, save, program, temporary, monkeypatch):
    monkeypatch.setenv("EARMARK_TOKEN", "secret")
    with served("serve") as process, client_of(process.link, "wrong") as client:
        for call in (client.models.list, lambda: ask(client, clip)):
            with pytest.raises(openai.AuthenticationError, match="not the token"):
                call()
        curl = [program("curl"), "-sS", "--noproxy", "*", f"{process.link}/audio/transcriptions"]
        curl += ["-H", "Authorization: Bearer secret", "-H", "Transfer-Encoding: chunked", "-F", "response_format=text"]
        assert subprocess.check_output([*curl, "-F", f"file=@{save(*clip)}"]).startswith(b"Good morning")
        with subprocess.Popen([*curl, "-F", f"file=@{save(*long)}"], stdout=subprocess.PIPE) as waiting:
            until(lambda: any(name.endswith("long.flac") for name in file_names(temporary)))
            process.terminate()
            assert json.load(waiting.stdout)["error"]["message"] == "the server is stopping"
        assert process.wait(60) == 0


@pytest.mark.parametrize(
    ("options", "message"), [(["--host", "127.0.0.2"], "EARMARK_TOKEN"), (["--token", ""], "empty")]
)
def test_the_command_does_not_start_open_by_mistake(run, options, message):
    done = run("serve", *options, EARMARK_TOKEN="")
    assert done.returncode == 1 and message in done.stderr
