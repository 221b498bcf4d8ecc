"""Adding recordings in the browser: choosing and dropping files, the upload, and the jobs that follow it."""

import re

import pytest
from desk import (
    Stalled,
    accessible,
    button,
    field,
    lose_answers,
    news,
    played_past,
    problem,
    questions_leaving,
    talk_json,
    visit,
)
from helpers import served, srt
from playwright.sync_api import expect

from earmark import Archive

FLOOD = srt((0, 2, "The river rose that night."))


def drop(page, *paths, on="h1"):
    """A real drag from outside the browser, which can carry folders."""
    box, session = page.locator(on).bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 9, "y": box["y"] + 9, "data": data})


def choose(page, label, paths):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files(paths)


def job(page, name):
    return page.locator(".jobs li", has_text=name)


@pytest.mark.model
def test_a_new_archive_transcribes_a_recording_while_the_user_is_away(examples, save, page, tmp_path):
    with served("review", tmp_path / "new.earmark") as server:
        page.goto(server.link)
        expect(page.get_by_role("heading", name="Drop recordings here")).to_be_visible()
        accessible(page)
        choose(
            page, "Choose files", [examples / "talk.mp3", save("unwanted.mp3", (examples / "cours.mp3").read_bytes())]
        )
        page.get_by_label("Language").select_option("English")
        page.get_by_label("Number of speakers").select_option("1")
        page.get_by_label("Names and special terms").fill("Ackerberg")
        choose(page, "Take them from a file", save("terms.txt", "Lormaison\n"))
        expect(page.locator(".vocabulary li")).to_contain_text("terms.txt")
        button(page, "Français").click()
        expect(page.get_by_label("Noms et termes")).to_have_value("Ackerberg")
        button(page, "English").click()
        expect(button(page, "Add 2 files")).to_be_visible()
        accessible(page)
        with page.expect_request(lambda sent: sent.method == "POST" and "/jobs?" in sent.url) as asked:
            button(page, "Add 2 files").click()
        settings = asked.value.post_data_json
        assert [settings[name] for name in ("language", "speakers", "vocabulary")] == ["en", 1, "Ackerberg"]
        assert len(settings["vocabulary_uploads"]) == 1
        button(job(page, "unwanted"), "Stop").click()
        expect(job(page, "unwanted")).to_have_count(0)
        page.goto("about:blank")
        page.goto(server.link)
        page.get_by_role("link", name="Open talk").click(timeout=180_000)
        page.locator(".said span", has_text="mountains").first.click()
        played_past(page, 0)
    with Archive(tmp_path / "new.earmark") as archive:
        assert [(recording.name, recording.language) for recording in archive.recordings()] == [("talk", "en")]


def test_a_folder_dropped_on_another_view_is_added_and_loses_no_draft(archive, site, save, examples, page, tmp_path):
    save("1998/tapes/side a.json", talk_json().replace("guide", "host"))
    save("1998/tapes/side a.mp3", (examples / "cours.mp3").read_bytes())
    save("1998/flood.srt", FLOOD)
    for name, content in (("photo.jpg", "x"), ("tape8.doc", "x"), (".DS_Store", "x"), ("silent.mp3", "")):
        save(f"1998/{name}", content)
    visit(page, site, "queue")
    field(page).fill("mine")
    drop(page, tmp_path / "1998", on="textarea")
    listed = ["silent.mp3 is empty", re.compile("tape8.doc .* save it as .docx"), "flood.srt", "a.json", "a.mp3"]
    expect(page.locator(".files li")).to_contain_text(listed)
    expect(page.get_by_text("Left out")).to_have_text(re.compile("nor a transcript: 1998/photo.jpg$"))
    lose_answers(page, "upload", times=1)
    button(page, "Add 3 files").click()
    expect(problem(page)).to_contain_text("The upload was cut off")
    button(page, "Add 3 files").click()
    expect(page.locator("tbody tr")).to_have_count(4)
    expect(page.locator(".jobs .done")).to_have_count(2)
    assert [recording.audible for recording in archive.recordings() if "side a" in recording.name] == [True]
    button(page, "Dismiss those that are ready").click()
    expect(page.locator(".jobs")).to_be_hidden()
    expect(page.get_by_role("link", name="1 unsaved draft")).to_be_visible()


def test_a_failure_names_its_cause_in_the_pages_language_and_is_still_there_later(site, save, page):
    visit(page, site, "overview")
    drop(page, save("broken.json", "{"), save("flood.srt", FLOOD))
    button(page, "Add 2 files").click()
    expect(job(page, "broken")).to_contain_text("“broken.json” is not a transcript")
    expect(page.locator("tbody th")).to_contain_text(["flood"])
    accessible(page)
    page.reload()
    button(page, "Français").click()
    expect(job(page, "broken")).to_contain_text("n’est pas une transcription")
    button(job(page, "broken"), "Masquer").click()
    expect(page.locator(".jobs li")).to_have_text([re.compile("flood")])


def test_leaving_in_mid_upload_is_questioned_and_stopping_adds_nothing(empty, site, save, page):
    visit(page, site, "overview")
    Stalled(page, "upload")
    choose(page, "Choose a folder", save("tapes/flood.srt", FLOOD).parent)
    button(page, "Add 1 file").click()
    expect(page.get_by_role("progressbar", name="Uploading")).to_be_visible()
    assert questions_leaving(page)
    page.get_by_role("link", name="History").click()
    expect(page.locator("h1")).to_have_text("History")
    page.get_by_role("link", name="Uploading").click()
    button(page, "Stop").click()
    expect(news(page)).to_contain_text("nothing was added")
    expect(button(page, "Add 1 file")).to_be_visible()
    assert not questions_leaving(page) and not empty.recordings()


def test_a_file_over_the_limit_is_refused_before_it_is_sent(site, save, page):
    page.route("**/api/about?*", lambda route: route.fulfill(json=route.fetch().json() | {"upload_limit": 2000}))
    visit(page, site, "overview")
    drop(page, save("long.wav", bytes(2001)))
    expect(page.locator(".files li")).to_contain_text("is over the limit of 2 kB")
    expect(button(page, "Add 0 files")).to_be_hidden()
    expect(page.get_by_label("Number of speakers")).to_be_hidden()


@pytest.mark.model
def test_damaged_audio_is_reported_in_the_pages_language(site, save, page):
    visit(page, site, "overview")
    drop(page, save("noise.mp3", b"x" * 400_000))
    button(page, "Add 1 file").click()
    button(page, "Français").click()
    expect(job(page, "noise")).to_contain_text("«\u00a0noise.mp3\u00a0» n’est pas un fichier audio")


def test_the_add_button_is_in_sight_and_covers_no_field(site, save, page):
    visit(page, site, "overview")
    drop(page, *(save(f"tape{n}.srt", FLOOD) for n in range(6)))
    expect(add := button(page, "Add 6 files")).to_be_visible()
    for height in (600, 757):
        page.set_viewport_size({"width": 1280, "height": height})
        box = page.get_by_label("Names and special terms").bounding_box()
        assert add.bounding_box()["y"] > box["y"] + box["height"]
        expect(add).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 360, "height": 640})
    expect(add).to_be_in_viewport(ratio=1)


def test_a_french_phone_shows_its_notices_whole(archive, site, save, page):
    page.set_viewport_size({"width": 320, "height": 560})
    visit(page, site, "queue")
    field(page).fill("mine")
    drop(page, save("broken.json", "{"), on="nav")
    button(page, "Add 1 file").click()
    button(page, "Français").click()
    links = page.locator("#standing a")
    expect(links).to_have_text(["1 brouillon non enregistré", "1 ajout a échoué"])
    whole = "(link) => link.scrollWidth <= link.clientWidth && link.getBoundingClientRect().right <= innerWidth"
    assert all(link.evaluate(whole) for link in links.all())


def test_audio_that_was_left_behind_says_how_to_bring_it_back(archive, site, save, examples, page, tmp_path):
    visit(page, site, "overview")
    sound = save("side a.mp3", (examples / "cours.mp3").read_bytes())
    drop(page, sound, save("side a.json", talk_json().replace("guide", "host")))
    button(page, "Add 2 files").click()
    expect(page.locator(".jobs .done")).to_be_visible()
    sound.unlink()
    for folder in ("town.earmark-files", "in"):
        for audio in (tmp_path / folder).rglob("*.mp3"):
            audio.unlink()
    page.reload()
    expect(page.get_by_role("row", name="notes")).to_contain_text("no audio")
    expect(page.get_by_role("row", name="side a")).to_contain_text("audio not found")
    for name, remedy in (("side a", "folder “town.earmark-files”"), ("talk", "archive relink town.earmark")):
        visit(page, site, f"recording?name={name}")
        expect(page.locator("main .notice")).to_contain_text(remedy)


def test_a_file_that_the_archive_already_has_is_told_plainly(site, save, examples, page):
    files = save("talk.mp3", (examples / "talk.mp3").read_bytes()), save("talk.json", talk_json())
    visit(page, site, "overview")
    for state in ("Ready.", "“talk.mp3” is already in the archive as “talk”"):
        drop(page, *files)
        button(page, "Add 2 files").click()
        expect(page.get_by_text(state, exact=state == "Ready.")).to_be_visible()
    expect(job(page, "already")).not_to_contain_text("Ready")
    accessible(page)
    button(page, "Français").click()
    expect(page.locator(".jobs .trouble")).to_contain_text("est déjà dans l’archive")


@pytest.mark.model
def test_a_text_that_is_not_used_says_why_and_is_not_called_ready(empty, site, save, examples, page):
    text = save("talk.txt", "Whisk three eggs with sugar, fold in the flour, and bake until golden. " * 3)
    visit(page, site, "overview")
    drop(page, examples / "talk.mp3", text)
    button(page, "Add 2 files").click()
    wrong = "“talk.txt” was not used, because it is not what is said in “talk.mp3”."
    expect(page.locator(".done .trouble")).to_contain_text(f"{wrong} The recording has earmark’s own", timeout=180_000)
    expect(page.locator(".jobs")).not_to_contain_text("Ready")
    drop(page, text)
    button(page, "Add 1 file").click()
    expect(page.locator(".failed .trouble")).to_have_text(wrong)
    said = empty.transcript("talk").text
    entry = empty.segment(empty.search("mountains")[0].segment)
    empty.correct(entry, entry.text.replace("mountains", "hills"))
    drop(page, save("later/talk.txt", f"{said} Thank you."))
    button(page, "Add 1 file").click()
    expect(page.locator(".failed .trouble").last).to_contain_text("would replace “talk”, which has been corrected here")
    expect(button(page, "Try again")).to_have_count(0)
