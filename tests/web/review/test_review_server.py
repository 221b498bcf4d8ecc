"""What the review page's server refuses, logs and plays."""

import io
import logging
import subprocess
import wave

import numpy as np
import pytest
from desk import (
    played_past,
    problem,
)
from helpers import api, fetch
from playwright.sync_api import expect

from earmark import Archive
from earmark.audio.decode import read_audio
from earmark.audio.seekable import SeekableAudio, SeekableWav
from earmark.cli.messages import Warnings
from earmark.web.review import review_site
from earmark.web.server import Address, serving


def test_other_sites_and_other_files_get_nothing(archive, site):
    search, undo = api(site.link, "search?query=river"), api(site.link, "undo")
    assert fetch(search)[0] == 200 and b"/in/" not in fetch(api(site.link, "overview"))[1]
    for headers in (
        {"Origin": "http://elsewhere.example"},
        {"Host": "rebound.example"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        assert fetch(search, **headers)[0] == fetch(undo, {"correction": 1}, **headers)[0] == 403
    assert [fetch(api(site.link, f"audio?name={name}"))[0] for name in ("talk", "notes", "../in/talk.mp3")] == [
        200,
        404,
        404,
    ]
    assert fetch(api(site.link, "audio?name=talk"), Range="bytes=99999999-")[0] == 416
    assert fetch(undo, {"correction": "x"})[0] == 422 and fetch(undo, {}, Content_Length="999999")[0] == 413


@pytest.mark.parametrize("public", [False, True])
def test_nothing_is_read_or_changed_without_the_links_token(archive, page, public):
    address = Address("127.0.0.1", 0)
    address.public = public  # apply a network's rules, but keep the socket on loopback
    site = review_site(address, archive)
    with serving(site.app, address):
        for path in ("overview", "audio?name=talk", "queue?token=x", "search?query=river&token="):
            assert fetch(f"{address.local}/api/{path}")[0] == 403
        assert fetch(f"{address.local}/api/undo", {"correction": 1})[0] == 403
        page.goto(address.local)
        expect(problem(page)).to_contain_text("not valid")
        page.goto(site.link)  # the link is pasted into the same tab
        page.get_by_role("link", name="talk", exact=True).click()
        page.locator(".lines span", has_text="Doctor").click()
        played_past(page, 1)


def test_a_handlers_failure_is_logged_without_the_token(site, monkeypatch, capsys):
    monkeypatch.setattr(Archive, "progress", lambda _: 1 / 0)
    monkeypatch.setattr(logging.getLogger("earmark"), "handlers", [Warnings()])
    assert fetch(api(site.link, "progress"))[0] == 500
    logged = capsys.readouterr().err
    assert "Traceback" in logged and "ZeroDivisionError" in logged and site.link.partition("#")[2] not in logged


@pytest.mark.parametrize(
    "form", [("wma",), ("mp3", "-q:a", "5"), ("m4a",), ("opus",), ("aiff", "-ac", "2"), ("ts",), ("mkv",)]
)
def test_any_format_is_served_as_the_sound_that_was_transcribed(program, examples, tmp_path, form):
    path = tmp_path / f"talk.{form[0]}"
    subprocess.run(
        [program("ffmpeg"), "-v", "error", "-i", examples / "talk.mp3", "-ar", "48000", *form[1:], path], check=True
    )
    heard, sound = read_audio(path), SeekableWav(SeekableAudio(path), 1)
    parts = {
        first: sound.read(first, min(first + 70_001, sound.size)) for first in reversed(range(0, sound.size, 70_001))
    }
    with wave.open(io.BytesIO(b"".join(parts[first] for first in sorted(parts)))) as file:
        played = np.frombuffer(file.readframes(10**9), "<i2") / 32767

    def loudness(samples, lag):
        return np.abs(samples[lag:][:192_000]).reshape(-1, 400).mean(axis=1)

    alike = max(np.corrcoef(loudness(played, lag), loudness(heard, 0))[0, 1] for lag in range(0, 1600, 100))
    assert abs(len(played) - len(heard)) < 8000 and alike > 0.95  # within the tenth of a second that decoding allows
