"""The archivist's journey in Chromium, and the page as a whole."""

import re

from desk import HOSTILE, accessible, button, field, played_past, problem, visit
from helpers import ctm, served, until
from interviews import INTERVIEW, as_json, conversation
from playwright.sync_api import expect

from earmark.web.server import STATIC


def test_the_journey_from_the_keyboard(archive, page):
    with served("review", archive.store.path) as server:
        page.goto(server.link)
        expect(page.get_by_role("row", name="notes")).to_contain_text("no audio")
        accessible(page)
        page.get_by_role("button", name="Start correcting").press("Enter")
        expect(field(page)).to_be_focused()
        expect(page.locator(".field .marked")).to_have_text("Ackerberg")
        played_past(page, 0)
        accessible(page)
        page.keyboard.press("ArrowDown")
        expect(field(page)).to_have_value(re.compile("Doctor Achterberg, from"))
        page.keyboard.press("Enter")

        expect(page.get_by_role("dialog")).to_contain_text("we thanked ackerberg Achterberg for it")
        accessible(page)
        assert len(archive.search("achterberg", exact=True)) == 1
        page.keyboard.press("Enter")  # a second Enter dismisses nothing
        page.keyboard.press("Space")
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(page.locator("#progress")).to_contain_text(re.compile(r"about \d+% of the errors that hinder searches"))

        page.keyboard.press("Control+k")
        page.keyboard.type("achterberg\n")
        expect(page.locator("mark")).to_have_count(2)
        accessible(page)
        page.get_by_role("button", name="Play from").press("Enter")
        expect(page.locator("#playing")).to_contain_text("talk")
        server.kill()
    assert len(archive.search("achterberg", exact=True)) == 2


def test_text_stays_text(archive, site, page):
    for view in ("search?query=giraffe", "recording?name=notes"):
        visit(page, site, f"{view}")
        expect(page.locator("main")).to_contain_text(HOSTILE)
    accessible(page)
    assert not page.locator("img").count()


def test_the_filter_ignores_case_and_accents(archive, site, save, page):
    archive.add(save("Élise à la ferme.ctm", ctm("x", "une rivière")))
    page.goto(site.link)
    for typed in ("elise", "élise", "E\u0301LISE A"):
        page.get_by_label("Filter").fill("nobody")
        expect(page.locator("tbody tr")).to_have_count(0)
        page.get_by_label("Filter").fill(typed)
        expect(page.locator("tbody th")).to_have_text([re.compile("Élise à la ferme")])


def test_many_recordings_are_paged_and_back_returns_to_the_same_row(empty, site, save, page):
    empty.add(save("many.ctm", "".join(ctm(f"tape{n:03}", "the river rose") for n in range(130))), "en")
    visit(page, site, "overview?order=name")
    expect(page.locator("tbody tr")).to_have_count(40)
    button(page, "Next").click()
    link = page.get_by_role("link", name="tape075", exact=True)
    link.click()
    expect(page.locator("h1")).to_have_text("tape075")
    page.go_back()
    expect(link).to_be_in_viewport()
    expect(link).to_be_focused()


def test_playing_says_why_it_fails(archive, site, page, tmp_path):
    visit(page, site, "recording?name=talk")
    word = page.locator(".said span", has_text="Doctor")
    page.route("**/api/audio?*", lambda route: route.abort())
    word.click()
    expect(problem(page)).to_have_text(re.compile("^earmark does not answer"))
    button(page, "Français").click()
    expect(problem(page)).to_have_text(re.compile("^earmark ne répond pas"))
    expect(button(page, "Corriger")).to_be_attached()  # a click is lost if its word is drawn again in the middle of it
    page.unroute_all()
    moved = (tmp_path / "in" / "talk.mp3").rename(tmp_path / "talk.mp3")
    word.click()
    expect(problem(page)).to_contain_text("n’est plus à sa place")
    moved.rename(tmp_path / "in" / "talk.mp3")
    word.click()
    expect(problem(page)).to_be_empty()


def test_a_link_that_failed_works_once_the_server_is_back(archive, site, page):
    visit(page, site, "recording?name=talk")
    expect(page.locator(".said")).to_be_visible()
    page.route("**/api/*", lambda route: route.abort())
    (link := page.get_by_role("link", name="Recordings")).click()
    expect(button(problem(page), "Try again")).to_be_visible()
    page.unroute_all()
    link.click()
    expect(page.get_by_role("row", name="notes")).to_be_visible()
    expect(problem(page)).to_be_empty()


def test_a_late_answer_about_an_earlier_failure_to_play_is_ignored(archive, site, page, tmp_path):
    word, held = page.locator(".said span", has_text="Doctor"), []

    def fail_until_asked_why(route):
        if held:
            route.continue_()
        elif route.request.resource_type == "fetch":
            held.append(route)
        else:
            route.abort()

    page.route("**/api/audio?*", fail_until_asked_why)
    visit(page, site, "recording?name=talk")
    word.click()
    until(lambda: page.title() and held)  # the routes are served only during a call to the browser
    (tmp_path / "in" / "talk.mp3").unlink()
    word.click()
    expect(problem(page)).to_contain_text("no longer where it was")
    with page.expect_event("requestfailed"):
        held[0].abort()
    button(page, "Français").click()
    expect(problem(page)).to_contain_text("n’est plus à sa place")


def test_every_text_has_both_languages_with_the_same_blanks():
    sources = "".join(path.read_text() for path in (STATIC / "review").glob("words*.js"))
    entries = re.findall(r'^  "?([\w-]+)"?: \[\s*"(.+)",\s+"(.+)",?\s*\],$', sources, re.MULTILINE)
    assert len(entries) == len(re.findall(r'^  [\w"]', sources, re.MULTILINE)) == len({key for key, *_ in entries})
    for key, *texts in entries:
        english, french = (set(re.findall(r"{(\w+)}", text)) - {"count"} for text in texts)
        assert english == french and not re.search(" [:;?!»]|« ", texts[1]), key
    scripts = "".join(path.read_text() for path in (STATIC / "review").glob("*.js"))
    assert set(re.findall(r'\b(?:say|report|announce)\("([\w-]+)"', scripts)) <= {key for key, *_ in entries}
    assert [key for key, _, french in entries if french == "Annuler"] == ["undo"]


def test_a_phone_fits_every_view_in_french_and_names_no_keys(archive, site, save, page):
    archive.add(save("un_nom_très_long_sans_aucune_espace_1998_face_B.json", as_json(conversation(INTERVIEW))))
    page.set_viewport_size({"width": 360, "height": 560})
    visit(page, site, "queue")
    button(page, "Français").click()
    expect(field(page)).to_have_accessible_name("Ce qui est dit")
    field(page).fill("une longue phrase " * 20)
    page.route("**/api/correct?*", lambda route: route.abort())
    page.keyboard.press("Enter")
    expect(problem(page)).to_be_visible()  # the footer is now at its tallest
    page.evaluate("scrollTo(0, 0)")
    saving = page.locator(".editor .primary")
    on_top = "(node) => { const { x, y, width, height } = node.getBoundingClientRect(); return node.contains(document.elementFromPoint(x + width / 2, y + height - 2)); }"
    page.wait_for_function(on_top, arg=saving.element_handle())
    long = archive.recordings()[-1].name
    views = {
        "overview": "table",
        "queue": ".later",
        "search?query=crue": ".hits",
        "replace": "#find",
        "drafts": ".editor",
    }
    for view, sign in (views | {f"recording?name={long}": ".said"}).items():
        visit(page, site, view)
        expect(page.locator(sign).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
        assert not re.search("Ctrl|Entrée|Échap|Tab\\b|Espace|↓", page.locator("body").inner_text()), view
    assert len({tab.bounding_box()["y"] for tab in page.locator("nav a").all()}) == 1
