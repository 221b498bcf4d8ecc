"""Renaming a recording, replacing names, downloading everything, and what the page says after a conflict."""

from zipfile import ZipFile

from desk import accessible, button, field, news, visit
from interviews import INTERVIEW, as_json, conversation
from playwright.sync_api import expect


def test_a_recording_is_renamed_with_its_drafts_and_all_are_downloaded(archive, site, page):
    visit(page, site, "recording?name=talk")
    button(page, "Correct").click()
    field(page).fill("a draft")
    button(page, "Rename").click()
    page.get_by_label("Name of the recording").fill("Notes")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Another recording is named “notes”.")
    accessible(page)
    page.get_by_label("Name of the recording").fill("Été 1998")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Été 1998")
    expect(field(page)).to_have_value("a draft")
    visit(page, site, "history")
    visit(page, site, "recording?name=talk")
    expect(page.locator("h1")).to_have_text("Été 1998")
    visit(page, site, "recording?name=removed")
    expect(button(page.locator("#problem"), "Recordings")).to_be_visible()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Été 1998")
    button(news(page), "Undo").click()
    expect(page.locator("h1")).to_have_text("talk")
    visit(page, site, "overview")
    expect(page.get_by_text("To back up your work, copy the file “town.earmark”")).to_be_visible()
    button(page, "Download all").click()
    with page.expect_download() as download:
        button(page.get_by_role("dialog"), "to read, print or hand in").click()
    assert download.value.suggested_filename == "town.zip"
    assert ZipFile(download.value.path()).namelist() == ["notes.docx", "talk.docx"]


def test_replacing_lists_the_names_and_follows_the_recording(empty, site, save, page):
    empty.add(save("Léo.json", as_json(conversation(INTERVIEW))))
    visit(page, site, "replace?recording=Léo")
    page.get_by_label("Replace with").fill("M. Roux")
    page.get_by_label("In all recordings").check()
    page.get_by_label("Find", exact=True).fill("léo")
    expect(page.locator(".places small")).to_have_text(["Léo · the recording’s name", "Léo · a speaker’s name"])
    button(page, "Replace in 2 places").click()
    expect(page.get_by_role("link", name="Back to M. Roux")).to_be_visible()
    expect(page.locator("#problem")).to_be_empty()
    expect(page.get_by_label("In all recordings")).to_be_checked()
    visit(page, site, "history")
    expect(page.locator(".hits p")).to_have_text(["Léo is now M. Roux.", "The recording “Léo” is now “M. Roux”."])
    visit(page, site, 'search?query="crue grande"')
    page.get_by_role("link", name="Search without the quotes").click()
    expect(page.locator(".hits mark").first).to_be_visible()


def test_after_a_conflict_the_words_around_the_passage_are_the_new_ones(archive, site, page):
    archive.confirm(archive.queue(60)[0])
    visit(page, site, "queue")
    field(page).fill("my version")
    entry = archive.segment(archive.queue(60)[0].segment)
    archive.correct(entry, f"Indeed {entry.text.upper()} friends")
    page.keyboard.press("Enter")
    expect(page.locator(".editor .notice")).to_contain_text("Since you began")
    button(page, "Discard my changes").click()
    shown = " ".join([page.locator(".context").first.inner_text(), field(page).input_value()])
    shown += page.locator(".context").last.inner_text()
    assert "QUIET" in shown and "quiet" not in shown
