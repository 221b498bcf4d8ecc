"""A recording's speakers, its downloads and its removal."""

from typing import get_args
from zipfile import ZipFile

from desk import HOSTILE, accessible, button, field, news, visit
from interviews import INTERVIEW, as_json, conversation, script_of
from playwright.sync_api import expect

from earmark.archive.records import Stretch
from earmark.options import Format


def test_who_speaks_is_shown_and_typing_on_a_line_goes_to_its_speaker(empty, site, save, page):
    empty.add(save("ferme.json", as_json(conversation(INTERVIEW.replace("Anne", HOSTILE)))))
    visit(page, site, "queue")
    expect(page.locator(".field .speaker").first).to_be_visible()
    expect(page.locator(".context .speaker").first).to_be_visible()
    accessible(page)
    visit(page, site, "recording?name=ferme")
    names = [HOSTILE, "Léo", HOSTILE, "Léo?", "Léo", HOSTILE, "Léo"]
    expect(page.locator(".said .speaker")).to_have_text(names)
    accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator(".field .speaker")).to_have_text(names)
    expect(page.get_by_role("button", name="It is right")).to_be_visible()
    field(page).fill(field(page).input_value().replace("\nOuais.", " hein\nAh. Ouais."))
    page.keyboard.press("Enter")
    expect(news(page)).to_contain_text("Saved")
    assert "Quéron. hein\nLéo: Ah. Ouais.\n" in script_of(empty.transcript("ferme"))
    page.get_by_role("button", name="Français").click()
    expect(page.get_by_title("Ce n’est peut-être pas Léo")).to_have_text("Léo\u00a0?")
    assert not page.locator("img").count()


def test_speakers_are_renamed_merged_and_brought_back(empty, site, save, page):
    empty.add(save("ferme.json", as_json(conversation(f"{INTERVIEW}Paul: Bonjour."))))
    visit(page, site, "recording?name=ferme")
    labels, dialog = page.locator(".said .speaker"), page.get_by_role("dialog")
    button(page, "Speakers").click()
    page.get_by_label("Name of Anne").fill("Mme Roy")
    page.keyboard.press("Enter")
    expect(dialog).to_have_count(0)
    expect(labels.first).to_have_text("Mme Roy")
    button(page, "Speakers").click()
    page.get_by_label("Name of Paul").fill("léo")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("Is Paul the same person?")
    accessible(page)
    button(dialog.get_by_role("alert"), "Merge").click()
    expect(dialog.get_by_role("textbox")).to_have_count(2)
    assert script_of(empty.transcript("ferme")).endswith("Léo: Bonjour.")
    page.get_by_label("Speaker to merge").select_option("Léo")
    page.get_by_label("Speaker to keep").select_option("Mme Roy")
    button(dialog, "Merge").click()
    expect(dialog.get_by_role("textbox")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(button(page, "Speakers")).to_be_focused()
    page.keyboard.press("Control+z")
    expect(labels.last).to_have_text("Léo")
    visit(page, site, "history")
    expect(page.get_by_role("listitem")).to_contain_text(["Undone", "Paul is merged into Léo.", "Anne is now Mme Roy."])


def test_one_save_takes_every_name_even_in_an_exchange_and_closing_loses_none(empty, site, save, page):
    empty.add(save("ferme.json", as_json(conversation(f"{INTERVIEW}Paul: Bonjour."))))
    before = [segment.speaker for segment in empty.transcript("ferme").segments]
    visit(page, site, "recording?name=ferme")
    dialog, names = page.get_by_role("dialog"), {"Anne": "Léo", "Léo": "Anne", "Paul": "M. Roux"}
    button(page, "Speakers").click()
    for old, new in names.items():
        page.get_by_label(f"Name of {old}").fill(new)
    button(dialog, "Close").click()
    expect(dialog.get_by_role("alert")).to_contain_text("3 names are not saved yet.")
    button(dialog, "Save").click()
    expect(dialog).to_have_count(0)
    button(page, "Speakers").click()
    page.get_by_label("Name of M. Roux").fill("a slip")
    assert [segment.speaker for segment in empty.transcript("ferme").segments] == [names[old] for old in before]
    page.keyboard.press("Escape")
    button(dialog, "Discard my changes").click()
    button(page, "Speakers").click()
    expect(page.get_by_label("Name of M. Roux")).to_have_value("M. Roux")
    visit(page, site, "history")
    expect(page.locator(".hits p")).to_have_text(["Anne is now Léo. Léo is now Anne. Paul is now M. Roux."])


def test_a_lone_narrator_is_named_and_so_are_the_words_that_nobody_was_given(archive, site, page):
    def speakers():
        return [segment.speaker for segment in archive.transcript("talk").segments]

    visit(page, site, "recording?name=talk")
    button(page, "Speakers").click()
    page.get_by_label("Name of the person who speaks").fill("Rose")
    accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert speakers() == ["Rose"]
    button(news(page), "Undo").click()
    expect(page.locator(".said .speaker")).to_have_count(0)
    archive.reassign("talk", [Stretch(0, archive.transcript("talk").words[1].end)], "Paul")
    button(page, "Speakers").click()
    page.get_by_label("words that have no speaker").fill("Rose")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert speakers() == ["Paul", "Rose"]


def test_a_turn_a_sentence_or_selected_words_go_to_another_speaker(empty, site, save, page):
    empty.add(save("ferme.json", as_json(conversation(INTERVIEW))))
    visit(page, site, "recording?name=ferme")
    dialog = page.get_by_role("dialog")

    def said_by(speaker):
        dialog.get_by_role("radio", name=speaker).check()
        button(dialog, "Save").click()
        expect(page.locator("dialog")).to_have_count(0)
        return script_of(empty.transcript("ferme"))

    page.locator(".speaker.unsure").click()
    assert "Anne: Oui.\n" in said_by("Anne")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    dialog.get_by_role("checkbox", name="Voilà").check()
    page.get_by_label("Someone else’s name").fill("Paul")
    accessible(page)
    assert said_by("A new speaker").endswith("Paul: Voilà.")
    page.locator(".said span", has_text="janvier").evaluate("(word) => getSelection().selectAllChildren(word)")
    button(page, "Who speaks?").click()
    assert "Anne: La grande crue de\nLéo: janvier.\n" in said_by("Léo")


def test_every_format_downloads_with_the_corrections(archive, site, page):
    archive.correct(archive.queue(1)[0], "Our guide is a giraffe.")
    visit(page, site, "recording?name=talk")
    button(page, "Download").click()
    page.get_by_text("Other formats").click()
    expect(button(page, "Web page")).to_contain_text("includes the audio")
    accessible(page)
    files = {}
    for choice in page.locator(".formats button").all():
        with page.expect_download() as started:
            choice.click()
        files[started.value.suggested_filename] = started.value.path()
        page.wait_for_timeout(150)  # Chromium silently drops a page's eleventh download in one second.
    assert len(files) == len(get_args(Format))
    assert "giraffe" in files["talk.srt"].read_text()
    assert b"giraffe" in ZipFile(files["talk.docx"]).read("word/document.xml")
    archive.remove("talk", force=True)
    button(page, "Word").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("no recording named “talk”")


def test_removing_asks_first_and_says_what_is_lost(archive, site, page, tmp_path):
    visit(page, site, "queue")
    field(page).fill("a private draft")
    visit(page, site, "recording?name=talk")
    dialog = page.get_by_role("dialog")
    button(page, "Remove").click()
    expect(dialog.get_by_role("listitem")).to_contain_text(["its transcript", "1 unsaved draft"])
    accessible(page)
    page.keyboard.press("Enter")  # the harmless answer has the focus
    expect(dialog).to_be_hidden()
    button(page, "Remove").click()
    expect(dialog).to_be_visible()
    archive.correct(archive.queue(1)[0], "theirs")
    button(dialog, "Remove for good").click()
    expect(dialog.get_by_role("alert")).to_contain_text("has corrections, which will be lost too")
    assert len(archive.recordings()) == 2
    button(dialog, "Remove for good").click()
    expect(page.locator("tbody th")).to_contain_text(["notes"])
    assert [recording.name for recording in archive.recordings()] == ["notes"] and (tmp_path / "in/talk.mp3").exists()
    assert "private" not in page.evaluate("JSON.stringify(localStorage)")
