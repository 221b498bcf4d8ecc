"""Start, Pause and End on the speaker's page, in Chromium, against the real command."""

import signal

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from rooms import new_room, opened, shows, state_is
from tones import printed, running, sound, speak

from earmark import Status

# A microphone whose level, and so whose word, the test sets.
MICROPHONE = """
window.tracks = [];
window.word = 1;
navigator.mediaDevices.getUserMedia = async () => {
  await window.permission;
  const context = new AudioContext();
  const [level, output] = [context.createConstantSource(), context.createMediaStreamDestination()];
  level.offset.value = word / 10;
  level.connect(output);
  level.start();
  tracks.push(...output.stream.getTracks());
  return output.stream;
};
"""
MICROPHONE_IS_ON = "tracks.some((track) => track.readyState === 'live')"


@pytest.fixture(autouse=True)
def own_notes(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def speaker(page):
    other, errors = page.context.new_page(), []
    other.on("pageerror", lambda error: errors.append(error))
    other.add_init_script(MICROPHONE)
    yield other
    assert not errors


def told(speaker, text):
    expect(speaker.locator("#air")).to_contain_text(text, timeout=30_000)


def end(speaker):
    speaker.click("#end")
    speaker.wait_for_timeout(800)
    speaker.get_by_role("button", name="End for everyone").click()


def test_a_class_with_a_private_word_and_an_end(tmp_path, page, speaker):
    with running(tmp_path, "--serve", "--port", "0", "-o", "class.txt") as process:
        speaker.goto(process.links[0])
        page.goto(process.links[1])
        told(speaker, "cannot read you")
        expect(speaker.locator("#pause")).to_be_disabled()
        expect(speaker.locator("#audio")).to_contain_text(f"is being saved in {tmp_path / 'class.txt'}")
        speaker.dblclick("#start")
        shows(page, "one")
        told(speaker, "the room can read")
        speaker.evaluate("word = 6")
        speaker.dblclick("#pause")
        speaker.keyboard.press("Enter")
        told(speaker, "Paused")
        state_is(page, "Paused")
        assert not speaker.evaluate(MICROPHONE_IS_ON) and speaker.evaluate("tracks.length") == 1
        speaker.evaluate("word = 2")
        speaker.click("#start")
        expect(page.locator("#partial")).to_have_text("two", timeout=30_000)
        end(speaker)
        state_is(page, "Ended")
        told(speaker, "Ended")
        expect(speaker.locator("#audio")).to_contain_text(f"is saved in {tmp_path / 'class.txt'}")
        assert not speaker.evaluate(MICROPHONE_IS_ON)
        assert b"have ended" in process.stderr.readline()
        assert [path.name for path in tmp_path.iterdir()] == ["class.txt"]
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert (tmp_path / "class.txt").read_text(encoding="utf-8").replace("[…]", "").split() == ["one", "two"]
    page.wait_for_timeout(500)
    state_is(page, "Ended")


def test_a_source_stays_paused_across_a_crash_and_readers_keep_the_class_without_a_file(tmp_path, page, speaker):
    command = ["-", "--serve", "--host", "127.0.0.2", "--port", "0"]
    private = (sound("private", 32) * 32767).astype(">i2").tobytes()
    with running(tmp_path, *command) as first:
        speaker.goto(first.links[0])
        page.goto(first.links[1])
        speak(first, "one")
        told(speaker, "the room can read")
        expect(speaker.locator("#saving")).to_contain_text("will not be saved")
        speaker.click("#pause")
        state_is(page, "Paused")
        printed(first, '"word"')
    state_is(page, "Reconnecting…")
    speaker.click("#start")
    expect(speaker.locator("#problem")).to_contain_text("did not answer")
    with running(tmp_path, *command) as second:
        second.stdin.write(private)
        second.stdin.write(np.zeros(16_000 * 40, ">i2").tobytes())  # once this is taken, so is the private word
        state_is(page, "Paused")
        state_is(speaker, "Paused")
        speaker.click("#start")
        expect(speaker.locator("#air")).not_to_contain_text("Paused")
        speaker.wait_for_timeout(300)
        for _ in range(100):
            second.stdin.write((sound("two", 64) * 32767).astype(">i2").tobytes())
            speaker.wait_for_timeout(200)
            if page.locator("#partial").inner_text():
                break
        late = page.context.new_page()
        late.goto(first.links[1])
        shows(late, "one […] two")
        second.send_signal(signal.SIGTERM)
        assert second.wait() == 0
    for each in (page, late, speaker):
        state_is(each, "Ended")
        shows(each, "one […] two")
    expect(speaker.locator("#saving")).to_contain_text("was not saved")
    assert not list(tmp_path.iterdir())


def test_the_microphone_goes_on_after_a_crash_and_a_reload_is_announced(tmp_path, page, speaker):
    command, questions = ["--serve", "--port", "0"], []
    with running(tmp_path, *command) as first:
        speaker.goto(first.links[0])
        speaker.click("#start")
        told(speaker, "the room can read")
    told(speaker, "does not answer")
    with running(tmp_path, *command):
        told(speaker, "the room can read")
        speaker.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.accept()))
        speaker.reload()
        told(speaker, "The microphone is off")
        state_is(speaker, "No sound")
    assert questions == ["beforeunload"]


def test_no_single_gesture_ends_the_class(speaker):
    with opened(new_room()) as site:
        speaker.goto(site.speaker_link)
        speaker.evaluate("performance.now = () => 5000")  # however slow the machine, the clicks are a double click
        speaker.click("#end")
        speaker.get_by_role("button", name="End for everyone").click()
        expect(speaker.get_by_role("button", name="End for everyone")).to_be_visible()
        results = Axe().run(speaker)
        assert not results.violations_count, results.generate_report()
        speaker.keyboard.press("Escape")
        speaker.press("#end", "Enter")
        speaker.evaluate("performance.now = () => 9000")
        speaker.keyboard.press("Enter")
        expect(speaker.locator("#ending")).to_be_hidden()
        speaker.click("#start")
        speaker.click("#pause")
        told(speaker, "Paused")
        assert not site.captions.ended


def test_the_end_button_looks_inactive_for_as_long_as_it_ignores_a_click(speaker):
    look_at = """(button, time) => {
      for (const animation of button.getAnimations()) animation.currentTime = time;
      const { borderStyle, color } = getComputedStyle(button);
      return [borderStyle, color];
    }"""
    with opened(new_room()) as site:
        speaker.goto(site.speaker_link)
        told(speaker, "The microphone is off")
        inactive = speaker.locator("#pause").evaluate(look_at, 0)
        speaker.context.new_cdp_session(speaker).send("Animation.setPlaybackRate", {"playbackRate": 0})
        speaker.click("#end")
        button = speaker.get_by_role("button", name="End for everyone")
        first, last, after = (button.evaluate(look_at, milliseconds) for milliseconds in (0, 699, 700))
        assert first == last == inactive
        assert after[0] != inactive[0] and after[1] != inactive[1]


@pytest.mark.parametrize("paused", [False, True])
def test_a_server_that_is_down_is_shown_while_no_sound_is_sent(tmp_path, speaker, paused):
    with running(tmp_path, *["-"] * paused, "--serve", "--port", "0") as process:
        speaker.goto(process.links[0])
        if paused:
            speaker.click("#pause")
        told(speaker, "Paused" if paused else "The microphone is off")
    told(speaker, "does not answer, and the room reads nothing")
    told(speaker, "then press Start")
    expect(speaker.locator("#air")).to_have_css("border-style", "dashed")


def test_the_problem_of_an_unreachable_server_goes_when_the_server_is_back(speaker):
    with opened(room := new_room()) as site:
        speaker.goto(site.speaker_link)
        told(speaker, "The microphone is off")
    state_is(speaker, "Reconnecting…")
    speaker.click("#start")
    expect(speaker.locator("#problem")).to_contain_text("did not answer")
    with opened(new_room(name=room.name), site.port):
        told(speaker, "The microphone is off")
        expect(speaker.locator("#problem")).to_be_empty()


def test_a_pause_cancels_a_start_that_waits_and_stops_another_pages_microphone(page, speaker):
    with opened(room := new_room()) as site:
        speaker.goto(site.speaker_link)
        speaker.evaluate("void (permission = new Promise((resolve) => (allow = resolve)))")
        speaker.click("#start")
        speaker.click("#pause")
        told(speaker, "Paused")
        speaker.evaluate("allow()")
        speaker.wait_for_function("() => tracks[0]?.readyState === 'ended'")
        assert site.captions.paused
        speaker.click("#start")
        told(speaker, "No sound is coming in")
        room.publish(Status("listening"))
        page.goto(site.speaker_link)
        page.click("#pause")
        speaker.wait_for_function("() => tracks[1].readyState === 'ended'")


def test_the_buttons_fit_a_small_phone_in_french(speaker):
    speaker.set_viewport_size({"width": 320, "height": 568})
    with opened(new_room()) as site:
        speaker.goto(site.speaker_link.replace("#", "?language=fr#"))
        expect(speaker.locator("#audio")).to_be_in_viewport(ratio=1)


def test_a_tabs_audio_is_offered_only_where_the_browser_shares_it(page, speaker):
    page.add_init_script("navigator.mediaDevices.getSupportedConstraints = () => ({ echoCancellation: true })")
    with opened(new_room()) as site:
        for each in (page, speaker):
            each.goto(site.speaker_link)
            expect(each.locator("#start")).to_be_visible()
        assert (page.is_visible("#tab"), speaker.is_visible("#tab")) == (False, True)


def test_a_small_laptop_shows_the_whole_qr_code(site, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(site.speaker_link.replace("#", "?language=fr#"))
    expect(page.locator("#code")).to_be_in_viewport(ratio=1)
