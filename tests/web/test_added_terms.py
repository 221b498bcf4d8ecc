"""Adding names and terms on the speaker's page, in Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from rooms import shows, state_is
from tones import printed, running, sound, speak

from earmark import Term, Vocabulary


def add(page, written, said=""):
    page.fill("#written", written)
    page.fill("#said", said)
    page.press("#said", "Enter")


def listed(page, *terms):
    expect(page.locator("#terms li > span")).to_have_text(list(terms), timeout=30_000)


@pytest.mark.parametrize(
    ("language", "adding", "removing", "wrong"),
    [("en", "Add", "Remove", "Type one term"), ("fr", "Ajouter", "Retirer", "un seul terme")],
)
def test_the_speaker_adds_terms_and_takes_one_back(site, page, language, adding, removing, wrong):
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(site.speaker_link.replace("#", f"?language={language}#"))
    page.click("#terms-title")
    page.locator("#written").press_sequentially("Mme-Roy")  # M and - are the reader's keys too
    page.get_by_role("button", name=adding).click()
    listed(page, "Mme-Roy")
    assert page.evaluate("['marks', 'size'].map((name) => document.documentElement.dataset[name])") == [
        "underline",
        "m",
    ]
    add(page, "?!")
    expect(page.locator("#term-news")).to_contain_text(wrong)
    expect(page.locator("#written")).to_have_value("?!")
    add(page, "<s>Niamh</s> = neev")
    listed(page, "<s>Niamh</s> = neev", "Mme-Roy")
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.get_by_role("button", name=removing).first.dblclick(delay=100)
    listed(page, "Mme-Roy")
    assert site.captions.added_terms == (Term("Mme-Roy"),)


def test_an_answer_that_breaks_off_counts_as_no_answer(site, page):
    page.goto(site.speaker_link)
    page.click("#terms-title")
    page.route(re.compile(r"/(room|terms/add)\?"), lambda route: route.fulfill(body='[{"writ'))
    add(page, "Roy")
    expect(page.locator("#term-news")).to_contain_text("did not answer")
    expect(page.locator("#written")).to_have_value("Roy")
    with page.expect_event("requestfinished", lambda request: "/room?" in request.url):
        page.reload()
    state_is(page, "Not started yet")
    expect(page.locator("#speaker")).to_be_hidden()


def test_the_box_reads_what_is_typed_as_a_line_of_a_list(site, page):
    base, token = site.reader_link.split("#")[0], site.speaker_link.split("#")[1]
    typed = "Léa, Maël et Noé", "Urbain -> urbin"
    answers = [page.request.post(f"{base}terms/add?token={token}", data={"written": text}) for text in typed]
    assert [answer.status for answer in answers] == [200, 400]
    assert site.captions.added_terms == (Term("Noé"), Term("Maël"), Term("Léa"))


def test_the_speaker_alone_sees_the_terms_of_the_vocabulary(site, page):
    site.captions._given = Vocabulary((Term("Kerbrat"), Term("<b>Niamh", "neev")))
    page.goto(site.speaker_link)
    page.click("#terms-title")
    add(page, "Roy")
    expect(page.locator("#terms-title")).to_have_text("Names and terms (3)", timeout=30_000)
    expect(page.locator("#given-terms")).to_have_text("Kerbrat, <b>Niamh = neev")
    expect(page.locator("#said")).to_have_accessible_description(re.compile("ordinary letters"))
    assert page.request.get(site.reader_link.replace("#", "room?token=")).status == 403


def test_a_reader_can_neither_see_nor_change_the_terms(site, page):
    site.captions.add_term("Niamh")
    base, token = site.reader_link.split("#")
    assert page.request.get(f"{base}terms?token={token}").status == 403
    for action in ("add", "remove"):
        assert page.request.post(f"{base}terms/{action}?token={token}", data={"written": "niamh"}).status == 403
    assert site.captions.added_terms == (Term("Niamh"),)


def test_added_terms_outlast_a_crash_and_never_reach_readers(tmp_path, page):
    command, reader, received = ["-", "--serve", "--port", "0", "-o", "class.txt"], page.context.new_page(), []
    reader.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    with running(tmp_path, *command) as first:
        page.goto(first.links[0])
        reader.goto(first.links[1])
        page.click("#terms-title")
        add(page, "Tiu", "two")
        listed(page, "Tiu = two")
        add(page, "Unsaid")
        listed(page, "Unsaid", "Tiu = two")
        speak(first, "one three")
    state_is(page, "Reconnecting…")
    add(page, "Late")
    expect(page.locator("#term-news")).to_contain_text("did not answer")
    with running(tmp_path, *command) as second:
        page.reload()
        listed(page, "Unsaid", "Tiu = two")
        second.stdin.write((sound("two", 32) * 32767).astype(">i2").tobytes())
        printed(second, "Tiu")
        shows(reader, "one […] Tiu")
    assert received and "Unsaid" not in "".join([*received, *(path.read_text("utf-8") for path in tmp_path.iterdir())])
