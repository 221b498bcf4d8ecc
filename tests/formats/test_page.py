"""The HTML transcript, in Chromium."""

import wave
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import spoken
from playwright.sync_api import expect

import earmark
from earmark import Alternative, Gap, Style
from earmark.formats.page.wording import SOUNDS_AS_IN
from earmark.text.phonetics import sounds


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


@pytest.fixture
def lecture():
    """Words w0 to w899, ten to a second. Every hundredth is doubtful."""
    text = " ".join(f"{'*' * (n % 100 == 50)}w{n}{'.' * (n % 10 == 9)}" for n in range(900))
    others = (Alternative("<other>", 0.3), Alternative("", 0.1))
    return spoken(text, pace=0.1).map_words(lambda word: replace(word, alternatives=others * word.doubtful))


@pytest.fixture
def silence(tmp_path):
    with wave.open(str(tmp_path / "silence.wav"), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000 * 90)
    return tmp_path / "silence.wav"


@pytest.fixture
def listening(show, page, lecture, silence):
    page.set_viewport_size({"width": 390, "height": 640})
    show(lecture).set_input_files("#choose input", silence)
    page.wait_for_function("() => document.querySelector('#position').max > 80")
    return page


def sound(page, expression):
    return page.evaluate(f"(audio => {expression})(document.querySelector('audio'))")


@pytest.mark.parametrize(
    ("language", "names"), [("en", ("Next mark", "Previous mark")), ("fr", ("suivante", "précédente"))]
)
def test_touch_reaches_each_mark_and_its_alternatives(browser, save, lecture, language, names):
    with browser.new_context(has_touch=True, is_mobile=True, viewport={"width": 320, "height": 568}) as phone:
        page = phone.new_page()
        page.goto(save("page.html", earmark.render(replace(lecture, language=language), "html")).as_uri())
        for name, word in zip([names[0]] * 3 + [names[1]] * 3, [50, 150, 250, 150, 50, 850], strict=True):
            page.get_by_role("button", name=name).tap()
            expect(page.locator(".chosen")).to_have_text(f"w{word}")
            expect(page.locator("#card")).to_be_in_viewport(ratio=1)
        page.get_by_text("w851", exact=True).tap()
        expect(page.locator("#card")).to_be_hidden()
        page.locator("mark", has_text="w850").tap()
        told = {"en": "20% sure, or “<other>”, or no word", "fr": "sûr à 20 %, ou « <other> », ou aucun mot"}
        expect(page.locator("#card")).to_have_text(f"w850 {told[language]}")


def test_a_run_of_sounds_tells_of_its_words(show, transcript):
    page = show(transcript, Style("phonetic"))
    page.locator("main .sounds").first.click()
    assert page.locator("#card b").all_inner_texts() == ["tous", "les"]
    page.keyboard.press("Escape")
    expect(page.locator("#card")).to_be_hidden()


def test_the_keys_work_after_a_click_on_play_and_go_from_where_the_sound_is(listening):
    listening.get_by_role("button", name="Play", exact=True).click()
    sound(listening, "audio.currentTime = 47")
    for key, word in (("n", "w550"), ("n", "w650"), ("p", "w550")):
        listening.keyboard.press(key)
        expect(listening.locator(".chosen")).to_have_text(word)
        expect(listening.locator(".chosen")).to_be_in_viewport()
    assert 53.8 < sound(listening, "audio.currentTime") < 58
    sound(listening, "audio.currentTime = 19")
    listening.keyboard.press("p")
    expect(listening.locator(".chosen")).to_have_text("w150")
    listening.keyboard.press("k")
    assert sound(listening, "audio.paused")


def test_in_silence_the_next_mark_is_the_next_in_view(listening):
    listening.get_by_text("w600", exact=True).evaluate("word => word.scrollIntoView()")
    listening.keyboard.press("n")
    expect(listening.locator(".chosen")).to_have_text("w650")


def test_the_text_follows_the_sound_until_the_reader_scrolls_away(listening):
    listening.get_by_text("w1", exact=True).click()
    sound(listening, "audio.playbackRate = 6")
    listening.wait_for_function("() => document.querySelector('audio').currentTime > 22")
    sound(listening, "audio.playbackRate = 0.5")
    expect(listening.locator(".now")).to_be_in_viewport()
    assert listening.evaluate("scrollY") > 400
    listening.wait_for_function("() => (scrollTo(0, 1e6), !document.querySelector('#back').hidden)")
    at = sound(listening, "audio.currentTime")
    listening.wait_for_function(f"() => document.querySelector('audio').currentTime > {at + 0.3}")
    expect(listening.get_by_text("w899")).to_be_in_viewport()
    listening.get_by_role("button", name="Back to the sound").click()
    expect(listening.locator(".now")).to_be_in_viewport()


def test_the_players_own_controls(listening):
    listening.get_by_role("slider").press("ArrowRight")
    expect(listening.locator("#clock")).to_have_text("00:05")
    listening.get_by_role("slider").click()
    expect(listening.locator(".now")).to_be_in_viewport()
    assert 40 < sound(listening, "audio.currentTime") < 50
    listening.get_by_role("button", name="Speed").click()
    assert sound(listening, "audio.playbackRate") == 1.25


def test_a_file_that_is_not_audio_is_refused_in_words(show, transcript, save):
    page = show(transcript)
    page.set_input_files("#choose input", save("notes.mp3", "not audio"))
    expect(page.get_by_role("alert")).to_contain_text("ne peut pas lire")
    expect(page.locator("#choose")).to_be_visible()


@pytest.mark.parametrize("long", [False, True])
def test_changing_the_modality_keeps_the_readers_place(show, page, lecture, monkeypatch, long):
    monkeypatch.setattr("earmark.formats.page.write._LONG_WORDS", 1 if long else 1000)
    page.set_viewport_size({"width": 390, "height": 640})
    show(lecture).click("[value=underline]")
    word = page.get_by_text("w520", exact=True)
    word.evaluate("word => word.scrollIntoView({block: 'center'})")
    expect(word).to_be_in_viewport()
    top = word.bounding_box()["y"]
    for key, mode in (("ArrowRight", "phonetic"), ("ArrowRight", "none"), ("ArrowLeft", "phonetic"), ("m", "none")):
        page.keyboard.press(key)
        expect(page.locator(f"[value={mode}]")).to_be_checked()
        assert word.bounding_box()["y"] == pytest.approx(top, abs=70)
    page.check("[value=underline]")
    assert word.bounding_box()["y"] == pytest.approx(top, abs=35)


def copy(page):
    page.evaluate("""() => addEventListener("copy", ({clipboardData: data}) =>
        (window.copy = [data.getData("text/plain"), data.getData("text/html")]))""")
    page.keyboard.press("ControlOrMeta+c")
    return page.evaluate("window.copy")


def test_a_copy_has_the_marks_and_their_key_but_no_controls(show, meeting):
    page = show(replace(meeting, segments=meeting.segments[2:4]), name="Réunion <1>")
    page.keyboard.press("ControlOrMeta+a")
    text, html = copy(page)
    said = "Bonjour à [tous?] [les?] amis, merci [bien?]."
    key = ["[mot?] peut-être faux", "[…] parole non reconnue", "Nom\u00a0? peut-être quelqu’un d’autre"]
    assert text.split("\n\n") == [
        "Réunion <1>",
        *key,
        f"Zoé\u00a0?\u00a0: {said}",
        f"Locuteur 1\u00a0?\u00a0: {said} […]",
    ]
    assert "à <u>tous</u> <u>les</u> amis" in html and "<1>" not in html
    page.locator("mark.doubtful").first.evaluate("mark => getSelection().selectAllChildren(mark)")
    assert copy(page)[0] == "[tous?]"
    for mode, expected in (
        ("phonetic", "à /t_ou_l_é_z/ amis, merci /b_y_in/."),
        ("none", "à tous les amis, merci bien."),
    ):
        page.check(f"[value={mode}]")
        page.locator("main p").first.evaluate("p => getSelection().selectAllChildren(p)")
        assert copy(page)[0].endswith(f": Bonjour {expected}")


def test_print_has_the_key_to_what_is_shown_and_no_controls(show, transcript):
    page = show(transcript, Style("phonetic"))
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    printed = " ".join(page.inner_text("body").split())
    assert all(part in printed for part in ("/m_o/ le son des mots douteux", "[…] parole non reconnue", "ou loup"))
    assert not any(part in printed for part in ("Options", "Choisissez", "Signalé", "référence"))


def test_the_key_has_only_what_the_transcript_has(show):
    assert show(spoken("All is *well.")).locator("#legend li:visible").all_inner_texts() == ["word may be wrong"]
    page = show(spoken("All is well."))
    assert page.locator("#legend, #steps:visible").count() == 0


@pytest.mark.parametrize("language", ["en", "fr"])
def test_each_example_in_the_key_to_the_sounds_has_its_sound(language):
    for entry in SOUNDS_AS_IN[language].split():
        sign, example = entry.replace("[", "").replace("]", "").split("=")
        assert sign in sounds(example, language).split("_"), entry
