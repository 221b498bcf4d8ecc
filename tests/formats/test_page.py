"""The HTML transcript, in Chromium."""

from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import spoken
from playwright.sync_api import expect

import earmark
from earmark import Gap, Style


@pytest.fixture
def show(page, save):
    def opened(transcript, style=None, **settings):
        page.goto(save("page.html", earmark.render(transcript, "html", style, **settings)).as_uri())
        return page

    return opened


@pytest.fixture
def transcript(save):
    heard = replace(spoken("Bonjour à *tous *les amis, merci *bien.", "fr", pace=1), gaps=(Gap(8, 9),))
    return earmark.mark_errors(heard, save("said.txt", "Bonsoir à tous les amis merci bien"))


def reading(page):
    underlined = "marks => marks.filter(m => m.offsetParent && getComputedStyle(m).textDecorationStyle == 'dotted').map(m => m.textContent)"
    return " ".join(page.inner_text("main p").split()), page.eval_on_selector_all("mark", underlined)


def test_one_key_goes_through_the_four_modalities(show, transcript):
    page, text, seen = show(transcript), "Bonjour à tous les amis, merci bien.", []
    for _ in range(4):
        seen.append(reading(page))
        page.keyboard.press("m")
    sounds, lost = "Bonjour à /t_ou_l_é_z/ amis, merci /b_y_in/. […]", f"{text} […]"
    assert seen == [(lost, ["tous", "les", "bien"]), (sounds, []), (lost, ["Bonjour"]), (text, [])]
    page.click("summary")
    page.uncheck("#keys")
    page.keyboard.press("m")
    assert reading(page) == seen[0]


def test_sounds_beside_the_words(show, transcript):
    assert reading(show(transcript, Style("phonetic", beside=True)))[0].startswith(
        "Bonjour à tous les /t_ou_l_é_z/ amis"
    )


def test_a_click_or_a_key_plays_the_word_from_the_page_alone(show, transcript, page, examples):
    requests = []
    page.on("request", lambda request: requests.append(request.url[:5]))
    show(transcript, audio=examples / "cours.mp3")
    page.get_by_text("merci").click()
    page.wait_for_function("() => { const a = document.querySelector('audio'); return !a.paused && a.currentTime > 5 }")
    assert page.evaluate("document.querySelector('audio').played.start(0)") == pytest.approx(4.85, abs=0.05)
    expect(page.locator(".now")).to_have_count(1)
    page.keyboard.press("n")
    expect(page.locator("#status")).to_contain_text("bien, douteux")
    assert [url for url in requests if url != "data:"] == ["file:"]


def test_without_audio_the_reader_can_choose_the_recording(show, transcript, examples):
    page = show(transcript)
    page.set_input_files("#choose input", examples / "cours.mp3")
    page.get_by_role("button", name="Écouter à partir de 00:00").press("Enter")
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0.1")
    expect(page.locator("#choose")).to_be_hidden()


@pytest.fixture
def meeting(transcript):
    voices = [("Zoé", 0.9), ("Zoé", 0.9), ("Zoé", 0.4), ("1", 0.4), *((f"Locuteur {n}", 0.9) for n in range(3, 8))]
    segments = (replace(transcript.segments[0], speaker=name, speaker_confidence=sure) for name, sure in voices)
    return replace(transcript, segments=tuple(segments))


def test_speakers_are_named_at_each_change_and_their_doubt_goes_with_the_marks(show, meeting):
    page = show(meeting)
    assert page.locator(".speaker:visible").all_inner_texts()[:3] == ["Zoé", "Zoé\u00a0?", "Locuteur 1\u00a0?"]
    expect(page.get_by_role("img", name="locuteur incertain")).to_have_count(2)
    page.check("[value=none]")
    assert page.locator(".speaker:visible").all_inner_texts()[:3] == ["Zoé", "Locuteur 1", "Locuteur 3"]


def test_users_text_stays_text(show):
    hostile = spoken('<script>document.title="x"</script> *"><img/src=x> {title}', speaker="<b>")
    both = (*hostile.segments, replace(hostile.segments[0], speaker="<hr>", language='"><hr>'))
    page = show(replace(hostile, segments=both, language='"><hr>'), name="</title><hr>")
    assert reading(page)[0] == f"<b> {hostile.text}"
    assert (page.title(), page.locator("img, hr").count()) == ("</title><hr>", 0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("marks", ["underline", "phonetic"])
def test_axe_finds_nothing_and_a_phone_needs_no_sideways_scrolling(show, meeting, page, examples, scheme, marks):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 320, "height": 640})
    show(meeting, Style(marks), audio=examples / "cours.mp3").click("summary")
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
