"""What a reader of live captions meets in a class, in Chromium."""

import re
from datetime import datetime

import pytest
from helpers import spoken
from playwright.sync_api import expect
from rooms import new_room, opened, say, shows, state_is

import earmark
from earmark import Gap, Language, Partial, SpeakerChange, Status
from earmark.streaming.record import continued

FAKE_WAKE_LOCK = "window.locks = []; navigator.wakeLock.request = async () => locks[locks.push({ release() { this.released = true; } }) - 1]"


def with_settings(link, settings):
    return link.replace("#", f"?{settings}#")


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    return download.value.suggested_filename, download.value.path().read_text(encoding="utf-8")


def converse(room):
    say(room, "Bonjour <b>")
    room.publish(SpeakerChange(2))
    say(room, "Merci")


@pytest.mark.parametrize("role", ["reader", "speaker", "overlay"])
def test_each_change_of_speaker_is_named_in_the_pages_language(room, site, page, role):
    page.clock.install()
    page.clock.pause_at(4e9)  # or the overlay would clear
    page.goto(with_settings(getattr(site, f"{role}_link"), "language=fr"))
    converse(room)
    shows(page, "Bonjour <b> Locuteur 2 : Merci")
    expect(page.locator("#text p")).to_have_count(2)


def test_a_late_name_moves_back_on_the_page_and_in_the_readers_copy(room, page):
    said = spoken("Oui. Chaque *côté est peint. Aussi non.").words
    turns = ["Oui.", "Speaker 2: Chaque […] côté est peint. Aussi non."]
    with opened(room) as site:
        page.goto(site.reader_link)
        for event in (*said[:2], Gap(0.76, 0.78), Gap(0.78, 0.8), said[2], Partial("")):
            room.publish(event)
        shows(page, "Oui. Chaque […] côté")
        for event in (SpeakerChange(2, 2), *said[3:5], SpeakerChange(1), said[5], Partial("")):
            room.publish(event)
        shows(page, "Oui. Speaker 2: Chaque […] côté est peint. Speaker 1: Aussi")
        for event in (SpeakerChange(2, 1), said[6], Partial("")):
            room.publish(event)
        expect(page.locator("#text p")).to_have_text(turns, use_inner_text=True, timeout=30_000)
        page.reload()
        expect(page.locator("#text p")).to_have_text(turns, use_inner_text=True, timeout=30_000)
    state_is(page, "Reconnecting…")
    assert downloaded(page, "Download the text")[1] == "Speaker 1: " + "\n\n".join(turns) + "\n"


def test_a_pause_shows_at_once_though_the_recogniser_is_behind(room, site, page):
    page.goto(site.reader_link)
    room.publish(Status("behind"))
    state_is(page, "Running late")
    room.show_pause(True)
    state_is(page, "Paused")
    room.end()
    state_is(page, "Ended")


def test_the_download_at_the_end_is_dated_and_is_the_saved_text_even_without_the_server(room, page):
    page.clock.set_fixed_time(datetime(2026, 3, 6, 12).astimezone())
    with opened(room) as site:
        page.goto(with_settings(site.reader_link, "language=fr"))
        say(room, " ".join(["Le train arrive enfin."] * 18))
        expect(page.locator("#text p")).to_have_count(2, timeout=30_000)
        room.end()
        state_is(page, "Terminé")
    saved = earmark.render(room.transcript())
    assert downloaded(page, "Télécharger le texte") == ("sous-titres-2026-03-06.txt", saved) and "\n\n" not in saved


def test_a_reader_downloads_their_copy_with_or_without_the_server(room, page):
    with opened(room) as site:
        page.goto(site.reader_link)
        converse(room)
        room.publish(Gap(5, 6))
        shows(page, "Bonjour <b> Speaker 2: Merci […]")
        page.get_by_role("button", name="Settings").click()
        name, subtitles = downloaded(page, "SRT")
        assert re.fullmatch(r"captions-\d{4}-\d\d-\d\d\.srt", name) and "Locuteur 2" in subtitles and "-->" in subtitles
    state_is(page, "Reconnecting…")
    own = (name.replace(".srt", ".txt"), "Speaker 1: Bonjour <b>\n\nSpeaker 2: Merci […]\n")
    assert downloaded(page, "SRT") == own
    expect(page.locator("#downloaded")).to_contain_text("plain text")
    page.get_by_role("button", name="Done").click()
    assert downloaded(page, "Download the text") == own
    shows(page, "Bonjour <b> Speaker 2: Merci […]")


@pytest.mark.parametrize("public", [False, True])
@pytest.mark.parametrize("told", [False, True])
def test_a_reader_keeps_their_class_and_does_not_follow_the_next(room, page, public, told):
    with opened(room, public=public) as site:
        page.goto(site.reader_link)
        say(room, "lundi")
        shows(page, "lundi")
        if told:
            room.end()
            state_is(page, "Ended")
    say(following := new_room(), "mardi")
    with opened(following, site.port, public) as later:
        assert (later.reader_link != site.reader_link, later.speaker_link != site.speaker_link) == (public, True)
        state_is(page, "Ended")
        page.get_by_role("button", name="Settings").click()
        assert downloaded(page, "Text")[1] == "lundi\n"


def test_after_a_crash_an_open_page_keeps_a_word_that_the_journal_lost(page):
    one, two, three = spoken("un deux trois").words
    with opened(room := new_room(history=[Language("fr"), one, two]), public=True) as site:
        page.goto(site.reader_link)
        shows(page, "un deux")
    with opened(new_room(name=room.name, history=[one, Gap(one.end, three.start), three]), site.port, public=True):
        shows(page, "un deux […] trois")


@pytest.mark.parametrize(
    ("change", "paragraphs"),
    [([SpeakerChange(2)], ["one", "Speaker 2: two […]", "Speaker 3: three"]), ([], ["one two […]", "three"])],
)
def test_after_a_crash_the_gap_ends_the_earlier_paragraph_on_the_page_and_in_the_files(page, change, paragraphs):
    one, two, three = spoken("one two three").words
    before = [Language("en"), one, *change, two]
    with opened(room := new_room(history=[*before, *continued(before, 60, [three])])) as site:
        page.goto(site.reader_link)
        expect(page.locator("#text p")).to_have_text(paragraphs, use_inner_text=True)
    assert earmark.render(room.transcript()).removeprefix("Speaker 1: ").strip().split("\n\n") == paragraphs
    assert "[…]" not in earmark.render(room.transcript(), "srt").strip().split("\n\n")[-1]


def test_the_settings_have_a_key_to_the_sounds_of_the_language_last_captioned(room, site, page):
    page.goto(with_settings(site.reader_link, "marks=phonetic"))
    cases = ("fr", "Oui", "ou loup"), ("en", "Yes", "ee see"), ("de", "Ja", "International")
    for voice, (language, word, explained) in enumerate(cases, 1):
        room.publish(Language(language))
        room.publish(SpeakerChange(voice))
        say(room, f"*{word}")
        expect(page.locator("#text p").last).to_contain_text(word)
        page.locator("#text .sounds").last.click()
        expect(page.locator("#key div")).to_be_visible()
        expect(page.locator("#key div")).to_contain_text(explained)
        page.keyboard.press("Escape")
    page.keyboard.press("m")
    page.click("#open-settings")
    expect(page.locator("#key div")).to_be_hidden()
    expect(page.get_by_text("Words in colour may be wrong.")).to_be_visible()


def test_a_long_paragraph_ends_at_a_sentence_and_not_at_a_title(room, site, page):
    page.goto(site.reader_link)
    say(room, f"{'la ' * 70}M. Martin. Oui")
    expect(page.locator("#text p")).to_have_text([re.compile(r"la M\. Martin\.$"), "Oui"])


def test_the_same_words_stay_in_view_when_the_layout_changes(room, site, page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(site.reader_link)
    say(room, " ".join(["*chambre la rivière"] * 500))
    expect(page.locator(".doubt").last).to_be_in_viewport()
    page.locator(".doubt").nth(200).evaluate("word => word.scrollIntoView({ behavior: 'instant' })")
    expect(page.locator("#back")).to_be_visible()
    near = page.locator(".doubt").nth(201)
    for change in ("+", "m", "+", (844, 390), "-", "-", "-", (320, 568), "m"):
        if isinstance(change, str):
            page.keyboard.press(change)
        else:
            page.set_viewport_size({"width": change[0], "height": change[1]})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        expect(near).to_be_in_viewport()
        expect(page.locator("#back")).to_be_visible()


def test_the_wake_lock_is_asked_for_again_after_a_tab_switch_and_released_at_the_end(room, site, page):
    page.add_init_script(FAKE_WAKE_LOCK)
    page.goto(site.reader_link)
    state_is(page, "Not started yet")
    page.evaluate("locks[0].onrelease(); document.dispatchEvent(new Event('visibilitychange'))")
    room.end()
    state_is(page, "Ended")
    assert page.evaluate("locks.map((lock) => Boolean(lock.released))") == [False, True]


def test_without_a_wake_lock_a_blank_live_video_plays(site, page):
    page.add_init_script("delete Navigator.prototype.wakeLock")
    page.goto(site.reader_link)
    video = page.locator("video")
    expect(video).to_have_js_property("videoWidth", 16)
    expect(video).to_be_in_viewport(ratio=1)
    video.evaluate("video => video.pause()")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(video).to_have_js_property("paused", False)


def test_the_states_differ_in_words_and_in_shape_and_a_pause_is_no_fault(room, page):
    look = """state => {
      const icon = getComputedStyle(state, '::before');
      return [[icon.clipPath, icon.borderStyle, icon.borderRadius].join(), getComputedStyle(state).fontWeight];
    }"""
    names = {"listening": "Listening", "silent": "Silence", "paused": "Paused", "behind": "Running late"}
    looks = {}
    with opened(room) as site:
        page.goto(site.reader_link)
        for state, text in (names | {"disconnected": "No sound"}).items():
            room.publish(Status(state))
            state_is(page, text)
            looks[state] = page.locator("#state").evaluate(look)
    state_is(page, "Reconnecting…")
    looks["offline"] = page.locator("#state").evaluate(look)
    assert len({shape for shape, _ in looks.values()}) == 6
    assert looks["paused"][1] == looks["listening"][1] != looks["disconnected"][1]


def test_the_overlay_clears_and_goes_on_to_the_next_event(page):
    with opened(room := new_room(history=spoken("ancien").words)) as site:
        page.goto(site.overlay_link)
        expect(page.locator("html")).to_have_attribute("data-state", "disconnected")
        assert page.locator("#text").inner_text().strip() == ""
        say(room, "avant")
        shows(page, "avant")
        shows(page, "")
        say(room, "après")
        shows(page, "après")
        room.end()
    shows(page, "")
    with opened(following := new_room(), site.port):
        expect(page.locator("html")).to_have_attribute("data-state", "waiting", timeout=30_000)
        following.publish(Partial("demain"))
        shows(page, "demain")


@pytest.mark.parametrize(("role", "lines"), [("overlay", 3), ("reader", 1)])
def test_a_low_screen_shows_whole_lines(room, site, page, role, lines):
    page.set_viewport_size({"width": 1920, "height": 250})
    page.goto(with_settings(getattr(site, f"{role}_link"), "lines=3"))
    expect(page.locator("html")).to_have_attribute("data-lines", "3")
    shown = "s => s.getBoundingClientRect().height / parseFloat(getComputedStyle(s).lineHeight)"
    assert page.locator("#screen").evaluate(shown) == lines
    expect(page.locator("#screen")).to_be_in_viewport(ratio=1)


def test_a_readers_choice_outlasts_the_links(site, page):
    page.goto(with_settings(site.reader_link, "size=s"))
    expect(page.locator("html")).to_have_attribute("data-size", "s")
    page.keyboard.press("+")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-size", "m")
    page.goto(with_settings(site.reader_link, "size=xl"))
    expect(page.locator("html")).to_have_attribute("data-size", "xl")


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_settings_do_not_overlap_on_a_small_phone(site, page, language):
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(with_settings(site.reader_link, f"language={language}"))
    page.click("#open-settings")
    choices, done = page.locator("#choices"), page.locator("#settings form button")
    expect(done).to_be_in_viewport(ratio=1)
    assert choices.bounding_box()["y"] + choices.bounding_box()["height"] <= done.bounding_box()["y"]
    assert choices.evaluate(
        "all => [all, ...all.querySelectorAll('.choice')].every((e) => e.scrollWidth <= e.clientWidth)"
    )


def test_the_notice_that_a_download_is_only_text_comes_into_view_on_a_small_phone(room, page):
    page.set_viewport_size({"width": 320, "height": 568})
    with opened(room) as site:
        page.goto(site.reader_link)
        say(room, "bonjour")
        shows(page, "bonjour")
    state_is(page, "Reconnecting…")
    page.click("#open-settings")
    page.locator("#formats").evaluate("row => row.scrollIntoView({ block: 'end' })")
    assert downloaded(page, "SRT")[1] == "bonjour\n"
    expect(page.locator("#downloaded")).to_contain_text("plain text")
    expect(page.locator("#downloaded")).to_be_in_viewport(ratio=0.95)
