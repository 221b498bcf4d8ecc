"""The captions server and its pages, in Chromium."""

import json
import re
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import fetch
from playwright.sync_api import expect
from rooms import opened, say, shows
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from earmark import Confidence, Gap, Status, Style, Word
from earmark.audio.decode import read_audio
from earmark.audio.encode import encode
from earmark.web.room import Room

WORDS = "Nous suivons une rivière depuis la montagne jusqu'à la mer et nous mesurons son eau"


def test_a_reader_switches_marks_with_one_key_and_the_choice_is_remembered(room, site, page):
    page.goto(site.reader_link)
    say(room, "la *chambre *bleue, <b>&amp;", "est")
    room.publish(Word("ici", 9, 9.3, 0.7))
    room.publish(Gap(10, 11))
    shows(page, "la chambre bleue, <b>&amp; ici […]")
    marked = "s => s.filter(e => e.offsetParent && getComputedStyle(e).textDecorationStyle == 'dotted').map(e => e.textContent)"
    assert page.eval_on_selector_all("#text span", marked) == ["chambre", "bleue"]
    page.keyboard.press("m")
    page.reload()
    shows(page, "la ch_an_b_rb_l_eu, <b>&amp; ici […]")  # the style sheet writes the underscore between the two
    page.get_by_role("button", name="Settings").press("Enter")
    page.get_by_label("Many").check()
    assert page.locator(".sounds:visible").all_inner_texts() == ["ch_an_b_r", "b_l_eu", "i_s_i"]
    page.get_by_label("Français").check()
    expect(page.locator("#state")).to_have_text("À l’écoute")
    with page.expect_download() as download:
        page.get_by_role("button", name="Texte", exact=True).click()
    assert download.value.path().read_text(encoding="utf-8") == "la chambre bleue, <b>&amp;\n\nici […]\n"


def test_final_words_never_move_and_scrolling_back_holds_still(room, site, page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(site.reader_link.replace("#", "?lines=3#"))
    places = "s => s.map(e => [e.offsetLeft, e.offsetTop])"
    before = []
    for count, word in enumerate(WORDS.split() * 2, 1):
        say(room, f"*{word}", "extraordinairement longtemps" * (count % 2))
        expect(page.locator(".doubt")).to_have_count(count)
        now = page.eval_on_selector_all(".doubt", places)
        assert now[:-1] == before
        before = now
    expect(page.locator(".doubt").last).to_be_in_viewport()
    page.locator("#screen").press("Home")
    expect(page.locator("#back")).to_be_visible()
    say(room, f"{WORDS} *fin")
    expect(page.locator(".doubt")).to_have_count(31)
    expect(page.locator(".doubt").last).not_to_be_in_viewport()
    page.click("#back")
    expect(page.locator(".doubt").last).to_be_in_viewport()


def test_a_reader_who_joins_late_or_reconnects_gets_everything_once(room, page):
    say(room, " ".join(["mot"] * 2500))
    with opened(room) as site:
        page.goto(site.reader_link)
        expect(page.locator("#state")).to_have_text("Listening")
    expect(page.locator("#state")).to_have_text("Reconnecting…")
    say(room, "pendant la panne")
    with opened(room, site.port):
        shows(page, "mot " * 2500 + "pendant la panne")
        room.publish(Status("behind"))
        expect(page.locator("#state")).to_have_text("Running late")


@pytest.mark.parametrize(
    ("role", "contrast", "width"),
    [("reader", "dark", 320), ("reader", "yellow", 1280), ("speaker", "light", 1280), ("speaker", "dark", 320)],
)
def test_axe_finds_nothing_and_nothing_comes_from_outside(room, site, page, role, contrast, width):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 720})
    path, _, token = getattr(site, f"{role}_link").partition("#")
    page.goto(f"{path}?contrast={contrast}#{token}")
    say(room, "la *chambre", "bleue")
    expect(page.locator("#code" if role == "speaker" else ".doubt")).to_be_visible()
    for _ in range(2):
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        page.evaluate("document.querySelector('#settings').showModal()")
    assert all(url.startswith(f"http://127.0.0.1:{site.port}/") for url in requests)


def test_the_overlay_is_transparent(room, site, page):
    page.goto(site.overlay_link)
    say(room, WORDS)
    shows(page, WORDS)
    expect(page.locator("header")).to_be_hidden()
    expect(page.locator("body")).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_the_downloaded_json_keeps_a_custom_estimators_origin():
    room = Room(Style(), [0.1, 0.5, 0.9], Confidence("live", estimator=Path("mine.npz")).origin)
    say(room, "la *chambre")
    with opened(room) as site:
        download = site.reader_link.replace("#", "transcript?format=json&token=")
        with urllib.request.urlopen(download) as response:
            assert json.load(response)["origin"] == "earmark/live+custom"


def answer(url, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, headers=headers)).status
    except urllib.error.HTTPError as error:
        return error.code


def closing_code(url, message=None):
    with connect(url) as client, pytest.raises(ConnectionClosed) as closed:
        for _ in range(100 if message else 0):
            client.send(message)
        client.recv(3)
    return closed.value.rcvd.code


def test_an_open_room_needs_its_token_and_only_the_speaker_sends_audio(room):
    with opened(room, public=True) as site:
        reader, speaker = (link.partition("#")[2] for link in (site.reader_link, site.speaker_link))
        base = f"://127.0.0.1:{site.port}"
        assert [answer(f"http{base}/transcript?token={token}") for token in ("", "%C3%A9", reader)] == [403, 403, 200]
        assert [answer(f"http{base}/room?token={token}") for token in (reader, speaker)] == [403, 200]
        assert [fetch(f"http{base}/control/pause?token={token}", {})[0] for token in (reader, speaker)] == [403, 204]
        assert fetch(f"http{base}/control/start?token={speaker}", {})[0] == 204
        assert closing_code(f"ws{base}/captions") == closing_code(f"ws{base}/audio?rate=16000&token={reader}") == 4401
        for rate, message in ((16_000, bytes(60_000)), (16_000, b"odd"), (16_000, "text"), (1, None)):
            assert closing_code(f"ws{base}/audio?rate={rate}&token={speaker}", message) == 4400


def test_no_other_web_site_can_connect(site):
    download = site.reader_link.replace("#", "transcript?token=")
    assert (answer(download), answer(download.partition("?")[0])) == (200, 403)  # other local users need the token
    assert answer(download, Host=f"other.example:{site.port}") == 403
    with pytest.raises(InvalidStatus):
        connect(f"ws://127.0.0.1:{site.port}/captions", origin="http://other.example")
    assert closing_code(f"ws://127.0.0.1:{site.port}/audio?rate=16000") == 4401


def test_a_reader_who_never_reads_holds_up_nobody(room, site):
    url, stuck = site.reader_link.replace("http", "ws").replace("#", "captions?token="), socket.socket()
    stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    stuck.connect(("127.0.0.1", site.port))
    with connect(url, sock=stuck, max_queue=1, max_size=None, close_timeout=0), connect(url, max_size=None) as other:
        for count in range(1, 41):
            say(room, " ".join(["x" * 900] * 500))
            while json.loads(other.recv(5))["seen"] < count * 500:
                pass
        assert json.loads(other.recv(5))["readers"] == 2


@pytest.mark.model
def test_from_the_speakers_microphone_to_a_readers_screen(browser, page, examples, save, program, model):
    """The `model` fixture prepares the cache, so the command's first lines are its links."""
    sound = save(
        "microphone.wav",
        encode([np.zeros(16_000), read_audio(examples / "talk.mp3")[:83_200], np.zeros(32_000)], "pcm_s16le", "wav", 0),
    )
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={sound}%noloop",
    ]
    command = [sys.executable, "-m", "earmark", "live", "--serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            speaker_link, reader_link = (re.search(r"http\S+", process.stderr.readline())[0] for _ in range(2))
            page.goto(reader_link)
            expect(page.locator("#state")).to_have_text("Not started yet")
            speakers = browser.browser_type.launch(executable_path=program("chromium"), args=flags)
            speaker = speakers.new_page()
            speaker.goto(speaker_link)
            speaker.get_by_role("button", name="Start").press("Enter")
            expect(page.locator("#partial")).not_to_be_empty(timeout=15_000)
            assert speaker.evaluate("document.querySelector('#level').value") > 0.1
            expect(page.locator("#state")).to_have_text("Silence", timeout=20_000)
            expect(page.locator("#text")).to_contain_text("mountains")
            said = set("good morning everyone today we follow a river from the mountains to sea".split())
            shown = set(re.findall(r"\w+", page.locator("#text").inner_text().lower()))
            assert len(said - shown) <= 3  # the clock decides where the passes fall, and so may change a word
            expect(speaker.locator("#readers")).to_have_text("Readers: 1")
            speaker.get_by_role("button", name="Pause").press("Enter")
            expect(page.locator("#state")).to_have_text("Paused")
            speakers.close()
        finally:
            process.send_signal(signal.SIGINT)
        assert "mountains" in process.stdout.read()
    assert process.returncode == 0
