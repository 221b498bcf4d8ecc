"""Every page in Firefox: it loads without a script error, and its main action works."""

import numpy as np
import pytest
from desk import PATIENCE, TALK, talk_json
from helpers import ctm, made_up_speech, misheard, served
from rooms import say
from selenium.common import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.wait import WebDriverWait
from tones import running

import earmark
from earmark.evaluation.indexability.report import write_page
from earmark.evaluation.scoring.report import write_report

pytestmark = pytest.mark.browser

PLAN = 'title = "Rivers"\nlanguage = "en"\nmodalities = ["confidence", "phonetic"]\n' + "".join(
    f'[[text]]\nname = "{name}"\ntranscript = "talk.json"\nreference = "talk.txt"\nrewrite = ["Our guide", "the river"]\n'
    for name in "AB"
)
SAID = TALK.replace("Ackerberg", "Achterberg")
FIND = "return [...document.querySelectorAll(arguments[0])].find((one) => one.checkVisibility() && one.innerText.includes(arguments[1]))"


class Tab:
    """Each method waits for its element, which it finds by a CSS selector and a part of its text."""

    def __init__(self, driver, downloads):
        self.driver, self._downloads = driver, downloads
        passing = ElementClickInterceptedException, StaleElementReferenceException
        self.until = WebDriverWait(driver, PATIENCE / 1000, 0.1, passing).until

    def find(self, selector, text=""):
        return self.until(lambda driver: driver.execute_script(FIND, selector, text), f"no {selector} shows {text!r}")

    def click(self, selector, text=""):
        self.until(lambda _: self.find(selector, text).click() or True, f"{selector} cannot be clicked")

    def plays(self):
        self.until(lambda driver: driver.execute_script("return document.querySelector('audio').played.length"))

    def downloaded(self, pattern):
        return self.until(lambda _: "".join(file.read_text() for file in self._downloads.glob(pattern)), pattern)


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    downloads, options = tmp_path_factory.mktemp("downloads"), FirefoxOptions()
    options.binary_location, options.enable_bidi = program("firefox-esr"), True
    options.add_argument("--headless")
    options.preferences.update({
        "browser.download.folderList": 2, "browser.download.dir": str(downloads),
        "media.navigator.streams.fake": True, "media.navigator.permission.disabled": True,
        "media.navigator.audio.fake_frequency": 440,  # `Levels` would sample the usual 1,000 Hz at one phase only
        "media.cubeb.force_mock_context": True,  # without a sound card, Firefox never starts its audio graph
    })  # fmt: skip
    with Firefox(options, FirefoxService(program("geckodriver"))) as driver:
        yield Tab(driver, downloads)


@pytest.fixture
def tab(firefox):
    errors, script = [], firefox.driver.script
    handler = script.add_javascript_error_handler(lambda error: errors.append(error.text))
    yield firefox
    firefox.driver.get("about:blank")
    script.remove_javascript_error_handler(handler)
    assert not [text for text in errors if " ws://" not in text]  # Firefox also logs a server that the test has stopped


def test_the_speakers_microphone_reaches_the_reader(tab, tmp_path):
    with running(tmp_path, "--serve", "--port", "0", "-o", "class.txt") as process:
        speaker, reader, _ = process.links
        tab.driver.get(speaker)
        tab.click("#terms-title")
        tab.find("#written").send_keys("Achterberg", Keys.ENTER)
        tab.find("#terms li", "Achterberg")
        tab.click("#start")
        tab.find("#air", "the room can read")
        tab.find("#partial", "one")  # the level of the tone that Firefox gives for a microphone
        tab.click("#pause")
        tab.find("#air", "Paused")
        tab.driver.get(reader)
        tab.find("#text p[lang]", "one")
        tab.click("#open-settings")
        tab.click("#formats button", "Text")
        assert "one" in tab.downloaded("captions-*.txt").lower()


def test_the_overlay_shows_what_is_said(tab, room, site):
    tab.driver.get(site.overlay_link)
    tab.until(lambda driver: say(room, "la *crue") or driver.execute_script(FIND, ".doubt", "crue"))


def test_a_recording_is_added_heard_corrected_found_and_downloaded(tab, tmp_path, save, examples):
    with served("review", tmp_path / "town.earmark") as server:
        tab.driver.get(server.link)
        chooser = tab.find(".zone").find_element("css selector", "input")
        chooser.send_keys(f"{examples / 'talk.mp3'}\n{save('talk.json', talk_json())}")
        tab.click("button", "Add 2 files")
        tab.click("button", "Start correcting")
        tab.find(".editor textarea").send_keys(Keys.DOWN)  # the selected word's first alternative
        tab.plays()
        tab.click("button", "Save")
        tab.find("#news", "Saved")
        tab.find("#query").send_keys("Achterberg", Keys.ENTER)
        tab.click(".hits a", "talk")
        tab.find(".sought", "Achterberg")
        tab.click("#tool-download")
        tab.click(".formats button", "Text")
        assert "Doctor Achterberg," in tab.downloaded("talk.txt")


def test_the_transcript_page_goes_to_a_mark_and_plays_it(tab, save, examples):
    transcript = earmark.convert(save("talk.json", talk_json()))
    tab.driver.get(save("talk.html", earmark.render(transcript, "html", audio=examples / "talk.mp3")).as_uri())
    tab.click("#next")
    tab.find("#card", "Achterberg")
    tab.plays()
    tab.find("body").send_keys("m")
    tab.find("main .sounds", "_")


def test_a_participant_finishes_the_study_and_is_in_its_report(tab, tmp_path, save):
    save("talk.json", talk_json())
    save("talk.txt", SAID)
    earmark.prepare_study(save("plan.toml", PLAN), study := tmp_path / "plan.study")
    with served("study", "serve", study) as server:
        tab.driver.get(server.link)
        tab.click("main [type=checkbox]")
        tab.click("button", "Continue")
        for _ in "AB":
            tab.click("button", "Start")
            tab.find("textarea").send_keys(SAID)
            tab.click(".answers button.primary")
            tab.click("[name=helpful]")
            tab.click("[name=difficult]")
            tab.click("button", "Continue")
        tab.find("h1", "Thank")
    assert earmark.report_study(study, tmp_path / "report.html").read_text().count(SAID) == 2
    tab.driver.get((tmp_path / "report.html").as_uri())
    tab.find("h1", "Rivers")
    tab.find("table")


def test_the_reports_of_a_score_and_of_an_archive_show_their_figures(tab, tmp_path, save, archive):
    rng = np.random.default_rng(0)
    said = made_up_speech(rng, 30)
    for number in range(3):
        save(f"said/{number}.txt", " ".join(map(" ".join, own := said[number::3])))
        save(f"heard/{number}.ctm", ctm("x", " | ".join(" ".join(misheard(rng, words, 0.2, said[0])) for words in own)))
    archive.add(tmp_path / "heard", "en")
    score = write_report(earmark.score(tmp_path / "said/0.txt", tmp_path / "heard/0.ctm", "en"), "Score")
    evaluation = write_page(archive.evaluate(tmp_path / "said", simulate=False), "Archive")
    for name, report in (("score.html", score), ("archive.html", evaluation)):
        tab.driver.get(save(name, report).as_uri())
        tab.find("table")
        assert tab.find("figure").find_element("css selector", "svg").size["height"] > 100
