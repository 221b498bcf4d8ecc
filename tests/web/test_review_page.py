"""The archivist's whole journey, in Chromium, and what the server refuses."""

import io
import logging
import re
import subprocess
import wave
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import api, ctm, fetch, served, spoken
from interviews import INTERVIEW, as_json, conversation, script_of
from playwright.sync_api import expect

import earmark
from earmark import Alternative, Archive
from earmark.audio.decode import read_audio
from earmark.audio.seekable import SeekableAudio, SeekableWav
from earmark.cli.messages import Warnings
from earmark.web.review import review_site
from earmark.web.server import Address, serving

HOSTILE = "<img/src=x/onerror=window.hacked=1>"


@pytest.fixture
def archive(tmp_path, save, examples):
    def doubt(word):
        others = (Alternative("Achterberg", 0.3), Alternative("", 0.1))
        return (
            replace(word, confidence=0.02, doubtful=True, alternatives=others)
            if "Acker" in word.text
            else replace(word, confidence=0.99)
        )

    save(
        "in/talk.json",
        earmark.render(spoken("Our guide is Doctor Ackerberg, from the river.", pace=0.35).map_words(doubt), "json"),
    )
    save("in/talk.mp3", (examples / "talk.mp3").read_bytes())
    later = "it was a long and very quiet day for all of us and then we thanked ackerberg? for it"
    save("in/notes.ctm", ctm("notes", f"{later} and so it was a{HOSTILE}a giraffe").replace(" 0.2\n", " 0.45\n"))
    with Archive(tmp_path / "a", create=True) as opened:
        opened.add(tmp_path / "in", "en")
        yield opened


@pytest.fixture
def site(archive):
    made = review_site(Address("127.0.0.1", 0), archive)
    with serving(made.app, made.address):
        yield made


def visit(page, site, view):
    if page.url == "about:blank":
        page.goto(site.link)
    page.goto(f"{site.address.local}/#/{view}")


def accessible(page):
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()


def playing_at(page, low, high):
    expect(page.locator("#play")).to_have_text("Pause")
    assert low <= page.evaluate("document.querySelector('audio').currentTime") <= high


def test_the_journey_from_the_keyboard(archive, page):
    with served("review", archive.store.path) as server:
        page.goto(server.link)
        expect(page.get_by_role("row", name="notes")).to_contain_text("no audio")
        accessible(page)
        page.get_by_role("button", name="Start correcting").press("Enter")
        field = page.get_by_label("What is said")
        expect(field).to_be_focused()
        expect(page.locator(".field .marked")).to_have_text("Ackerberg")
        playing_at(page, 0, 3)
        accessible(page)
        page.keyboard.press("ArrowDown")
        expect(field).to_have_value(re.compile("Doctor Achterberg, from"))
        page.keyboard.press("Enter")

        expect(page.get_by_role("dialog")).to_contain_text("we thanked ackerberg Achterberg for it")
        accessible(page)
        assert len(archive.search("achterberg", exact=True)) == 1
        page.keyboard.press("Space")
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(page.locator("#progress")).to_contain_text("of the search damage repaired")

        page.keyboard.press("Control+k")
        page.keyboard.type("achterberg\n")
        expect(page.locator("mark")).to_have_count(2)
        accessible(page)
        page.get_by_role("button", name="Play from").press("Enter")
        playing_at(page, 1.05, 3)
        server.kill()
    assert len(archive.search("achterberg", exact=True)) == 2


def test_confirming_skipping_and_undoing(archive, site, page):
    visit(page, site, "queue")
    field = page.get_by_label("What is said")
    first = field.input_value()
    page.keyboard.press("Enter")
    expect(field).not_to_have_value(first)
    second = field.input_value()
    page.keyboard.press("Shift+Enter")
    expect(field).not_to_have_value(second)
    assert [change.after for correction in archive.history() for change in correction.changes] == [first]
    page.keyboard.press("Control+z")
    expect(field).to_have_value(first)
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("listitem")).to_contain_text("Undone")
    accessible(page)


def test_a_rivals_change_is_shown_and_the_typing_is_kept(archive, site, page):
    visit(page, site, "queue")
    page.get_by_label("What is said").fill("mine")
    archive.correct(archive.queue(1)[0], "theirs")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“theirs”")
    expect(page.get_by_label("What is said")).to_have_value("mine")
    assert archive.transcript("talk").text == "theirs"
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert archive.transcript("talk").text == "mine"


def test_three_hours_in_french_without_audio(archive, site, save, page):
    archive.add(
        save("long.ctm", ctm("long", " | ".join(f"nous suivons la rivière? numéro {n} " * 7 for n in range(570)))), "fr"
    )
    visit(page, site, "recording?name=long&time=10000")
    page.get_by_role("button", name="Français").click()
    expect(page.locator(".lines > li")).to_have_count(570)
    expect(page.locator("li:focus .marked").first).to_be_in_viewport()
    assert page.locator(".lines span").count() < 3000
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_label("Ce qui est dit").fill("une girafe")
    page.keyboard.press("Enter")
    expect(page.locator("li:focus")).to_contain_text("✓une girafe")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Reconnu à l’origine : nous suivons")).to_be_visible()
    assert 10_000 < archive.search("girafe")[0].time < 10_030


def test_text_stays_text(site, page):
    for view in ("search?query=giraffe", "recording?name=notes"):
        visit(page, site, f"{view}")
        expect(page.locator("main")).to_contain_text(HOSTILE)
    accessible(page)
    assert not page.locator("img").count()


def test_who_speaks_is_shown_and_typing_on_a_line_goes_to_its_speaker(archive, site, save, page):
    archive.remove("talk", "notes")
    archive.add(save("ferme.json", as_json(conversation(INTERVIEW.replace("Anne", HOSTILE)))))
    visit(page, site, "queue")
    expect(page.locator(".field .speaker").first).to_be_visible()
    expect(page.locator(".context .speaker").first).to_be_visible()
    accessible(page)
    visit(page, site, "recording?name=ferme")
    names = [HOSTILE, "Léo", HOSTILE, "Léo?", "Léo", HOSTILE, "Léo"]
    expect(page.locator(".said .speaker")).to_have_text(names)
    accessible(page)
    page.keyboard.press("Enter")
    field = page.get_by_label("What is said")
    expect(page.locator(".field .speaker")).to_have_text(names)
    expect(page.get_by_role("button", name="It is right")).to_be_visible()
    field.fill(field.input_value().replace("\nOuais.", " hein\nAh. Ouais."))
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert "Quéron. hein\nLéo: Ah. Ouais.\n" in script_of(archive.transcript("ferme"))
    page.get_by_role("button", name="Français").click()
    expect(page.get_by_title("peut-être quelqu’un d’autre que Léo")).to_have_text("Léo\u00a0?")
    assert not page.locator("img").count()


def test_a_search_is_limited_to_a_recording_or_a_speaker(archive, site, save, page):
    archive.add([save(f"{name}.json", as_json(conversation(INTERVIEW))) for name in ("ferme", "pont")])
    visit(page, site, "search?query=crue")
    expect(page.locator(".hits .speaker")).to_have_text(["Léo"] * 2)
    page.get_by_label("Recording", exact=True).select_option("pont")
    expect(page.locator(".hits a")).to_have_text(["pont"])
    expect(page.get_by_label("Recording", exact=True)).to_be_focused()
    page.get_by_label("Speaker").select_option("Anne")
    expect(page.locator(".hits .speaker")).to_have_text(["Anne"])
    accessible(page)
    page.keyboard.press("Control+k")
    page.keyboard.type("emporté\n")
    expect(page.get_by_text("Nothing found.")).to_be_visible()
    page.get_by_label("Speaker").select_option("")
    page.locator(".hits a").click()
    page.get_by_role("link", name="Search this recording").click()
    expect(page.locator("#query")).to_be_focused()
    page.keyboard.type('"oui"\n')
    expect(page.locator(".hits .speaker")).to_have_text(["Léo?"])
    visit(page, site, "search?query=crue&speaker=Paul")
    expect(page.get_by_role("alert")).to_contain_text("'Anne', 'Léo'")


def test_other_sites_and_other_files_get_nothing(site):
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
        400,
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
        expect(page.get_by_role("alert")).to_contain_text("not valid")
        page.goto(site.link)  # the link is pasted into the same tab
        page.get_by_role("link", name="talk", exact=True).click()
        page.locator(".lines span", has_text="Doctor").click()
        playing_at(page, 0, 4)


def test_an_open_page_saves_after_its_server_restarts(archive, page):
    with served("review", archive.store.path) as first:
        page.goto(first.link)
        page.get_by_role("button", name="Start correcting").click()
        page.get_by_label("What is said").fill("a giraffe spoke")
    with served("review", archive.store.path, port=urlsplit(first.link).port) as second:
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Saved")
    assert second.link == first.link and archive.transcript("talk").text == "a giraffe spoke"
    assert first.link.partition("#")[2].encode() not in archive.store.path.read_bytes()


def test_typing_is_kept_when_the_passage_changes_in_its_file(archive, site, page, tmp_path):
    visit(page, site, "queue")
    page.get_by_label("What is said").fill("mine")
    (source := tmp_path / "in" / "talk.json").write_text(source.read_text().replace("guide", "host"))
    archive.add(source)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("changed in its file")
    expect(page.get_by_label("What is said")).to_have_value("mine")


def test_the_filter_ignores_case_and_accents(archive, site, save, page):
    archive.add(save("Élise à la ferme.ctm", ctm("x", "une rivière")))
    page.goto(site.link)
    for typed in ("elise", "élise", "E\u0301LISE A"):
        page.get_by_label("Filter").fill("nobody")
        expect(page.locator("tbody tr")).to_have_count(0)
        page.get_by_label("Filter").fill(typed)
        expect(page.locator("tbody th")).to_have_text([re.compile("Élise à la ferme")])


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


def test_the_searched_name_is_written_into_the_ticked_hits_and_undone(archive, site, page):
    visit(page, site, "search?query=Achterberg")
    expect(page.locator(".guesses li")).to_contain_text(["also heard", "sounds alike"])
    expect(page.locator("mark")).to_have_text(["Ackerberg", "ackerberg"])
    expect(write := page.get_by_role("button", name="Write it in")).to_be_disabled()
    accessible(page)
    page.get_by_label("Ackerberg, Achterberg,").check()
    write.click()
    expect(page.locator("mark")).to_have_text(["Achterberg", "ackerberg"])
    assert "Doctor Achterberg, from" in archive.transcript("talk").text
    page.get_by_label("Exact words only").check()
    expect(page.locator("mark")).to_have_text(["Achterberg"])
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Nothing found.")).to_be_visible()
