"""Typed text is never lost, whatever the user, the server or another person does."""

import re
from urllib.parse import urlsplit

from desk import (
    TALK,
    Stalled,
    accessible,
    button,
    confirm,
    field,
    lose_answers,
    news,
    problem,
    questions_leaving,
    talk_json,
    visit,
)
from helpers import served
from playwright.sync_api import expect

from earmark import Archive


def test_a_draft_outlives_searching_going_back_reloading_and_another_language(archive, site, page):
    visit(page, site, "queue")
    field(page).fill("mine")
    page.keyboard.press("Control+k")
    page.keyboard.type("river\n")
    expect(page.locator("mark")).to_be_visible()
    page.go_back()
    expect(field(page)).to_have_value("mine")
    page.reload()
    expect(field(page)).to_have_value("mine")
    button(page, "Français").click()
    expect(page.get_by_label("Ce qui est dit")).to_have_value("mine")
    page.locator(".editor .primary").click()
    expect(news(page)).to_contain_text("Enregistré")
    expect(page.locator("#drafts")).to_be_hidden()
    assert archive.transcript("talk").text == "mine"


def test_a_draft_outlives_skipping_and_undoing_and_is_listed(archive, site, page):
    visit(page, site, "queue")
    field(page).fill("first")
    page.keyboard.press("Shift+Enter")
    expect(field(page)).to_have_value(re.compile("thanked"))
    field(page).fill("we thanked him")
    page.keyboard.press("Enter")
    expect(news(page)).to_contain_text("Saved")
    page.get_by_role("link", name="1 unsaved draft").click()
    expect(field(page)).to_have_value("first")
    field(page).fill("first, and more")
    button(news(page), "Undo").click()
    expect(news(page)).to_have_text("Undone.")
    accessible(page)
    visit(page, site, "queue")
    page.reload()
    expect(page.locator(".later")).to_be_visible()
    expect(field(page)).to_have_value("first, and more")
    button(page, "Discard my changes").click()
    expect(field(page)).to_have_value(TALK)
    expect(page.locator("#drafts")).to_be_hidden()
    page.keyboard.press("Control+z")
    expect(field(page)).to_have_value("first, and more")


def test_a_segments_draft_is_kept_when_its_editor_closes_and_opens_again_after_a_reload(archive, site, page):
    visit(page, site, "recording?name=notes")
    button(page.locator(".lines"), "Correct").click()
    field(page).fill("mine")
    button(page, "Close").click()
    expect(button(page, "Draft")).to_be_visible()
    page.reload()
    expect(field(page)).to_have_value("mine")


def test_what_is_typed_while_the_server_is_stalled_stays_and_is_not_called_saved(archive, site, page):
    visit(page, site, "queue")
    stalled = Stalled(page, "correct")
    field(page).fill("one")
    page.keyboard.press("Enter")
    page.keyboard.type(" two")
    expect(button(page, "Saving…")).to_be_disabled()
    expect(page.locator("#waiting")).to_contain_text("Waiting")
    stalled.release()
    expect(news(page)).to_contain_text("except what you typed since")
    expect(page.locator("#waiting")).to_be_empty()
    expect(field(page)).to_have_value("one two")
    assert archive.transcript("talk").text == "one"
    confirm(page, "Save")
    expect(news(page)).to_contain_text("Saved.")
    assert archive.transcript("talk").text == "one two"


def test_a_save_whose_answer_is_lost_is_made_once_and_truly_reported(archive, site, page):
    visit(page, site, "queue")
    lose_answers(page, "correct", times=3)  # the page asks twice for each Enter
    field(page).fill("mine")
    page.keyboard.press("Enter")
    expect(problem(page)).to_contain_text("may not have been made")
    confirm(page, "Save")
    expect(news(page)).to_contain_text("Saved.")
    expect(problem(page)).to_be_empty()
    assert len(archive.history()) == 1 and archive.transcript("talk").text == "mine"


def test_a_page_keeps_its_text_while_the_server_is_stopped_and_saves_after_it_restarts(archive, page):
    with served("review", archive.store.path) as first:
        visit(page, first, "queue")
        field(page).fill("a giraffe spoke")
    page.keyboard.press("Enter")
    expect(problem(page)).to_contain_text("did not answer")
    page.get_by_role("link", name="1 unsaved draft").click()
    expect(page.locator("h1")).to_have_text("Drafts")
    with served("review", archive.store.path, port=urlsplit(first.link).port) as second:
        button(page, "Save").click()
        expect(news(page)).to_contain_text("Saved")
    assert second.link == first.link and archive.transcript("talk").text == "a giraffe spoke"
    assert first.link.partition("#")[2].encode() not in archive.store.path.read_bytes()


def test_drafts_follow_an_archive_that_is_moved_and_not_another_that_takes_its_place(save, page, tmp_path):
    old, new = tmp_path / "a.earmark", tmp_path / "b.earmark"

    def make():
        with Archive(old, create=True) as made:
            made.add(save("talk.json", talk_json()))

    make()
    with served("review", old) as server:
        visit(page, server, "queue")
        field(page).fill("mine")
    old.rename(new)
    make()
    for path, text in ((new, "mine"), (old, TALK)):
        with served("review", path, port=urlsplit(server.link).port) as later:
            tab = page.context.new_page()
            tab.goto(later.link)
            button(tab, "Start correcting").click()
            expect(field(tab)).to_have_value(text)


def test_a_rivals_change_is_shown_and_the_typing_is_kept(archive, site, page):
    visit(page, site, "queue")
    field(page).fill("mine")
    archive.correct(archive.queue(1)[0], "theirs")
    page.keyboard.press("Enter")
    expect(page.locator(".editor .notice")).to_contain_text("“theirs”")
    expect(field(page)).to_have_value("mine")
    assert archive.transcript("talk").text == "theirs"
    confirm(page, "Save")
    expect(news(page)).to_contain_text("Saved")
    assert archive.transcript("talk").text == "mine"


def test_a_draft_that_is_resumed_shows_what_changed_meanwhile(archive, site, page):
    visit(page, site, "recording?name=talk")
    button(page.locator(".lines"), "Correct").click()
    field(page).fill("mine")
    archive.correct(archive.queue(1)[0], "theirs")
    page.reload()
    expect(field(page)).to_have_value("mine")
    expect(page.locator(".editor .notice")).to_contain_text("“theirs”")


def test_typing_is_kept_when_the_passage_changes_in_its_file(archive, site, page, tmp_path):
    visit(page, site, "queue")
    field(page).fill("mine")
    (source := tmp_path / "in" / "talk.json").write_text(source.read_text().replace("guide", "host"))
    archive.add(source)
    page.keyboard.press("Enter")
    expect(problem(page)).to_contain_text("changed in its file")
    expect(field(page)).to_have_value("mine")
    visit(page, site, "drafts")
    page.reload()
    expect(field(page)).to_have_value("mine")


def test_without_storage_a_draft_lasts_and_leaving_is_questioned(archive, site, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.goto(site.link)
    button(page, "Start correcting").click()
    field(page).fill("mine")
    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="1 unsaved draft").click()
    expect(field(page)).to_have_value("mine")
    assert questions_leaving(page)
