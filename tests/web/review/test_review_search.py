"""Searching, and correcting many places at once: hits, offers, and find and replace."""

from desk import HOSTILE, accessible, button, field, news, problem, visit
from helpers import ctm
from interviews import INTERVIEW, as_json, conversation
from playwright.sync_api import expect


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
    page.get_by_role("button", name="Search this recording").click()
    expect(page.locator("#query")).to_be_focused()
    page.keyboard.type('"oui"\n')
    expect(page.locator(".hits .speaker")).to_have_text(["Léo?"])
    expect(page.locator("h1")).to_have_text('Results for "oui"')
    visit(page, site, "search?query=crue&speaker=Paul")
    expect(problem(page)).to_contain_text("no speaker named “Paul”")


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


def test_more_results_and_back_keep_the_place_and_a_hit_shows_its_word(empty, site, save, page):
    empty.add(save("long.ctm", ctm("long", " | ".join(f"{'and so on ' * 15} giraffe {n}" for n in range(40)))), "en")
    page.set_viewport_size({"width": 360, "height": 400})
    visit(page, site, "search?query=giraffe")
    button(page, "More results").click()
    hits = page.locator(".hits > li")
    expect(hits.nth(20).get_by_role("link")).to_be_focused()
    expect(hits.nth(20)).to_be_in_viewport()
    hits.nth(30).get_by_role("link").click()
    expect(page.locator(".sought")).to_have_text("giraffe")
    expect(page.locator(".sought")).to_be_in_viewport()
    page.go_back()
    expect(hits.nth(30)).to_be_in_viewport()


def test_every_identical_form_is_offered_and_ticks_outlive_a_conflict(empty, site, save, page):
    said = " | ".join(f"we met monroe{'?' * (n == 0)} on day {n} {'and so on ' * 14}" for n in range(45))
    empty.add(save("call.ctm", ctm("call", said)), "en")
    visit(page, site, "recording?name=call")
    button(page.locator(".lines"), "Correct").first.click()
    field(page).fill(field(page).input_value().replace("monroe", "Monro"))
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("heading", name="The same words")).to_contain_text("(44)")
    button(dialog, "Tick all").click()
    rival = empty.segment(empty.search("monroe", exact=True)[0].segment)
    empty.correct(rival, rival.text.replace("monroe", "him"))
    button(dialog, "Fix the ticked places (44)").click()
    expect(dialog.get_by_role("alert")).to_contain_text("nothing was saved")
    button(dialog, "Fix the ticked places (43)").click()
    expect(dialog).to_be_hidden()
    assert empty.transcript("call").text.count("Monro ") == 44


def test_offers_past_the_first_hundred_follow_them_or_are_shown_on_request(empty, site, save, page):
    said = " | ".join(f"we met monroe {'and so on ' * 14}" for _ in range(231))
    empty.add(save("call.ctm", ctm("call", said)), "en")
    first = empty.segment(empty.search("monroe")[0].segment)
    empty.correct(first, first.text.replace("monroe", "Monro", 1))
    visit(page, site, "history")
    button(page, "Fix elsewhere").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("These are the first 100 places")).to_be_visible()
    button(dialog, "Tick all").click()
    dialog.get_by_role("checkbox").first.uncheck()
    button(dialog, "Fix the ticked places (99)").click()
    expect(button(dialog, "Fix the ticked places (0)")).to_be_visible()
    expect(dialog.get_by_role("checkbox")).to_have_count(100)
    dialog.get_by_role("checkbox").first.check()
    button(dialog, "Show them all").click()
    expect(dialog.get_by_role("checkbox")).to_have_count(130)
    expect(button(dialog, "Fix the ticked places (1)")).to_be_visible()
    expect(dialog.get_by_text("These are the first")).to_be_hidden()
    button(dialog, "Tick all").click()
    button(dialog, "Fix the ticked places (130)").click()
    expect(dialog).to_be_hidden()
    assert empty.transcript("call").text.count("Monro ") == 230


def test_an_offer_after_an_elision_is_written_with_the_right_one(empty, site, save, page):
    said = f"voici madame ormaison? qui arrive {'et puis voilà ' * 14} | la maison d'ormaison est grande"
    empty.add(save("ferme.ctm", ctm("ferme", said)), "fr")
    hit = empty.search("madame")[0]
    empty.correct(entry := empty.segment(hit.segment), entry.text.replace("madame ormaison", "madame de Lormaison"))
    visit(page, site, "history")
    button(page, "Fix elsewhere").click()
    page.get_by_role("dialog").get_by_role("checkbox").check()
    button(page, "Fix the ticked places").click()
    expect(news(page)).to_contain_text("Saved")
    assert empty.transcript("ferme").text.endswith("la maison de Lormaison est grande")


def test_find_and_replace_previews_spares_the_unticked_and_is_undone(empty, site, save, page):
    empty.add([save(f"{name}.json", as_json(conversation(INTERVIEW))) for name in ("ferme", "pont")])
    visit(page, site, "recording?name=ferme")
    button(page, "Find and replace").click()
    page.get_by_label("Find", exact=True).fill("quéron")
    page.get_by_label("Replace with").fill(HOSTILE)
    expect(page.locator(".places ins")).to_contain_text([HOSTILE] * 2)
    page.reload()
    expect(page.get_by_label("Replace with")).to_have_value(HOSTILE)
    page.get_by_label("Replace with").fill("Couëron")
    page.get_by_label("In all recordings").check()
    expect(page.locator("main [role=status]")).to_have_text("4 places to change in 2 recordings.")
    page.locator(".places input").first.uncheck()
    accessible(page)
    assert not empty.history()
    button(page, "Replace in 3 places").click()
    expect(page.locator("main [role=status]")).to_have_text("1 place to change in 1 recording.")
    assert [empty.transcript(name).text.count("Couëron.") for name in ("ferme", "pont")] == [1, 2]
    button(news(page), "Undo").click()
    expect(page.locator(".places li")).to_have_count(4)
    assert "Couëron" not in empty.transcript("pont").text


def test_find_and_replace_leads_to_a_search_for_other_spellings(empty, site, save, page):
    empty.add(save("a.ctm", ctm("a", "we met helene at the mill")), "en")
    visit(page, site, "replace")
    page.get_by_label("Find", exact=True).fill("Hélène")
    expect(page.get_by_text("No place to change")).to_be_visible()
    page.get_by_role("link", name="spelled otherwise").click()
    expect(page.locator("mark")).to_have_text("helene")


def test_a_long_preview_is_paged_and_a_stale_one_replaces_nothing(empty, site, save, page):
    empty.add(save("long.ctm", ctm("long", " | ".join(["the colour of it " * 15] * 9))), "en")
    visit(page, site, "replace")
    page.get_by_label("Replace with").fill("color")
    page.get_by_label("Find", exact=True).fill("colour")
    button(page, "More results").click()
    expect(page.locator(".places li")).to_have_count(135)
    page.locator(".places input").last.uncheck()
    empty.add(save("new.ctm", ctm("new", "a new colour")), "en")
    button(page, "Replace in 134 places").click()
    expect(problem(page)).to_contain_text("nothing was replaced")
    button(page, "Replace in 135 places").click()
    expect(news(page)).to_contain_text("Saved")
    assert empty.transcript("long").text.count("colour") == 1 and empty.transcript("new").text == "a new color"
