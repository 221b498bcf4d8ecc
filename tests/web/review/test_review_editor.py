"""The editor of a passage: its keys, what it vouches for, and undoing."""

import re

from desk import TALK, Stalled, accessible, button, confirm, field, news, played_past, problem, visit
from helpers import ctm, spoken
from playwright.sync_api import expect

import earmark


def test_a_passage_taller_than_a_phone_shows_its_selected_word(empty, site, save, page):
    empty.add(save("long.ctm", ctm("long", "so ackerberg? went " + "down to the riverbank? and " * 5 + "swam?")), "en")
    page.set_viewport_size({"width": 240, "height": 400})
    visit(page, site, "queue")
    marks = page.locator(".field .marked")
    expect(marks.first).to_be_in_viewport()
    for _ in range(marks.count() - 1):
        page.keyboard.press("Tab")
    expect(marks.last).to_be_in_viewport()


def test_confirming_skipping_and_undoing(archive, site, page):
    visit(page, site, "queue")
    expect(field(page)).to_have_value(TALK)
    page.get_by_label("Speed").select_option("1.5")
    confirm(page)
    expect(field(page)).to_have_value(re.compile("thanked"))
    expect(page.locator("#progress")).to_have_text(re.compile(r"^\d+:\d\d spent$"))  # and nothing is "repaired"
    assert [change.after for correction in archive.history() for change in correction.changes] == [TALK]
    page.keyboard.press("Shift+Enter")
    page.wait_for_function("() => !document.querySelector('textarea')?.value.includes('thanked')")
    button(news(page), "Undo").click()
    expect(field(page)).to_have_value(TALK)
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("listitem")).to_contain_text("Undone")
    accessible(page)


def test_a_passage_is_not_confirmed_before_it_is_heard(archive, site, page):
    page.clock.install()
    Stalled(page, "audio")
    visit(page, site, "queue")
    expect(field(page)).to_be_focused()
    page.clock.run_for(5000)
    page.keyboard.press("Enter")
    expect(news(page)).to_contain_text("listen to the end first")
    button(page, "It is right").click(force=True)
    button(page, "Skip").click()
    expect(field(page)).to_have_value(re.compile("thanked"))
    assert not archive.history()


def test_audio_that_is_gone_need_not_be_heard_but_audio_that_is_out_of_reach_must(archive, site, page, tmp_path):
    page.clock.install()
    page.route("**/api/audio?*", lambda route: route.abort())
    visit(page, site, "queue")
    expect(problem(page)).to_contain_text("does not answer")
    page.clock.run_for(1000)
    expect(button(page, "It is right")).to_be_disabled()
    page.unroute_all()
    (tmp_path / "in" / "talk.mp3").unlink()
    button(page, "Listen").click()
    expect(problem(page)).to_contain_text("no longer where it was")
    expect(button(page, "It is right")).to_be_enabled()


def test_jumping_back_over_a_passage_is_not_hearing_it(archive, site, page):
    page.clock.install()
    visit(page, site, "recording?name=talk&time=9")
    expect(page.locator(".said")).to_be_visible()
    page.locator("audio").evaluate("(audio) => (audio.defaultPlaybackRate = audio.playbackRate = 0.0625)")
    page.locator("#play").click()
    played_past(page, 9)
    button(page.locator(".lines"), "Correct").click()
    played_past(page, 0, but_not=9)
    page.clock.run_for(1000)
    page.keyboard.press("Enter")
    expect(news(page)).to_contain_text("listen to the end first")


def test_neither_a_second_enter_nor_a_space_after_the_last_tab_confirms(archive, site, page):
    page.clock.install(time=0)
    visit(page, site, "queue")
    page.clock.pause_at(3600)
    field(page).fill("mine")
    page.keyboard.press("Enter")
    expect(field(page)).to_have_value(re.compile("thanked"))  # it has no audio to wait for
    page.keyboard.press("Enter")
    page.clock.resume()
    expect(button(page, "It is right")).to_be_enabled()
    while field(page).evaluate("(node) => node === document.activeElement"):
        page.keyboard.press("Tab")
    page.keyboard.type("two words \n")
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("listitem")).to_have_count(1)
    assert len(archive.history()) == 1


def test_ctrl_z_takes_back_an_alternative_then_typing_then_the_last_correction(archive, site, page):
    visit(page, site, "queue")
    expect(field(page)).to_be_focused()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("End")
    page.keyboard.type(" It rose")
    typed = TALK.replace("Acker", "Achter")
    for keys, text in (("z", f"{typed} It"), ("z", typed), ("z", TALK), ("Shift+z", typed), ("z", TALK)):
        page.keyboard.press(f"Control+{keys}")
        expect(field(page)).to_have_value(text)
    expect(page.locator(".field .marked")).to_have_text("Ackerberg")
    field(page).fill("mine")
    page.keyboard.press("Enter")
    expect(field(page)).to_have_value(re.compile("thanked"))
    page.keyboard.press("Control+z")
    expect(field(page)).to_have_value(TALK)


def test_a_correction_of_a_passage_not_yet_heard_vouches_for_its_changes_alone(archive, site, page):
    Stalled(page, "audio")
    visit(page, site, "queue")
    field(page).fill(TALK.replace("guide", "host"))
    page.keyboard.press("Enter")
    expect(news(page)).to_contain_text("Saved")
    assert [word.text for word in archive.transcript("talk").words if word.confidence == 1] == ["host"]


def test_a_segment_shows_only_the_words_that_were_vouched_for(archive, site, page):
    visit(page, site, "recording?name=notes")
    row = page.locator(".lines > li")
    button(row, "Correct").click()
    field(page).fill(field(page).input_value().replace("quiet", "hot"))
    page.keyboard.press("Enter")
    expect(row.locator(".vouched")).to_have_text(["hot"])
    expect(row.locator("small")).to_have_text("0:00partly checked")
    page.keyboard.press("Enter")
    confirm(page)
    expect(row.locator("small")).to_have_text("0:00✓ checked")


def test_confirming_french_text_changes_nothing(empty, site, save, page):
    text = "Est-ce *équitable\u00a0? Il a dit\u00a0: «\u00a0oui\u00a0»."
    empty.add(save("avis.json", earmark.render(spoken(text, "fr"), "json")))
    before = empty.transcript("avis").text
    visit(page, site, "queue")
    confirm(page)
    expect(news(page)).to_contain_text("Confirmed.")
    visit(page, site, "history")
    expect(page.get_by_role("listitem")).to_contain_text("Confirmed:")
    assert empty.transcript("avis").text == before == text.replace("*", "")


def test_an_undo_that_ones_own_later_edit_blocks_says_so(archive, site, page):
    visit(page, site, "recording?name=notes")
    for old, new in (("quiet", "hot"), ("long", "short")):
        button(page.locator(".lines"), "Correct").click()
        field(page).fill(field(page).input_value().replace(old, new))
        page.keyboard.press("Enter")
        expect(page.locator(".said")).to_contain_text(new)
    visit(page, site, "history")
    expect(page.get_by_role("listitem")).to_have_count(2)
    button(page.locator("main"), "Undo").last.click()
    expect(problem(page)).to_contain_text("Undo your later change first: “long” to “short”.")
    button(problem(page), "Show it").click()
    expect(page.locator("li:focus")).to_contain_text("short")
    page.reload()
    expect(page.get_by_role("listitem")).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(news(page)).to_contain_text("Nothing was corrected since this page was loaded.")


def test_three_hours_in_french_without_audio(archive, site, save, page):
    archive.add(
        save("long.ctm", ctm("long", " | ".join(f"nous suivons la rivière? numéro {n} " * 7 for n in range(570)))), "fr"
    )
    visit(page, site, "recording?name=long&time=10000")
    expect(page.locator(".lines > li")).to_have_count(570)
    expect(page.locator("li:focus .marked").first).to_be_in_viewport()
    place = page.locator(f"#{page.locator('li:focus').get_attribute('id')}")
    button(page, "Français").click()
    expect(button(place, "Corriger")).to_be_in_viewport()
    place.focus()
    expect(page.locator("li:focus .marked").first).to_be_in_viewport()
    assert page.locator(".lines span").count() < 3000
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_label("Ce qui est dit").fill("une girafe")
    page.keyboard.press("Enter")
    expect(page.locator("li:focus")).to_contain_text("✓ vérifiéune girafe")
    page.keyboard.press("Enter")
    expect(page.get_by_text("À l’origine : nous suivons")).to_be_visible()
    assert 10_000 < archive.search("girafe")[0].time < 10_030
