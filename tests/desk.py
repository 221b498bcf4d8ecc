"""What the browser tests of the review page share."""

from dataclasses import replace

from axe_playwright_python.sync_playwright import Axe
from helpers import spoken
from playwright.sync_api import expect

import earmark
from earmark import Alternative

HOSTILE = "<img/src=x/onerror=window.hacked=1>"
TALK = "Our guide is Doctor Ackerberg, from the river."
PATIENCE = 90_000  # milliseconds, so that a slow machine only makes a test wait longer

expect.set_options(timeout=PATIENCE)


def talk_json():
    def doubt(word):
        others = (Alternative("Achterberg", 0.3), Alternative("", 0.1))
        return replace(word, confidence=0.02, doubtful=True, alternatives=others) if "Acker" in word.text else word

    return earmark.render(spoken(TALK, pace=0.35).map_words(doubt), "json")


def visit(page, site, view):
    """Open a view, in a browser that has followed the link before."""
    address, _, token = site.link.partition("#")
    if page.url == "about:blank":
        page.add_init_script(f"""if (location.host) localStorage["earmark-review-token"] = '"{token}"'""")
    page.goto(f"{address}#/{view}")


def button(scope, name):
    return scope.get_by_role("button", name=name)


def field(page):
    return page.locator(".editor textarea")


def news(page):
    return page.locator("#news")


def problem(page):
    return page.locator("#problem")


def accessible(page):
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()


def played_past(page, time, but_not=3600):
    """Wait until the player has gone on past a time."""
    passed = f"(audio) => !audio.seeking && {time} < audio.currentTime && audio.currentTime < {but_not}"
    page.wait_for_function(passed, arg=page.locator("audio").element_handle(), timeout=PATIENCE)


def confirm(page, label="It is right"):
    """Press Enter once the passage has been heard."""
    expect(button(page, label)).to_be_enabled()
    page.keyboard.press("Enter")


def questions_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


class Stalled:
    """Holds the page's requests for a path, as a stalled server would, until they are released."""

    def __init__(self, page, path):
        self._page, self._pattern, self._held, self._open = page, f"**/api/{path}?*", [], False
        page.route(self._pattern, lambda route: route.continue_() if self._open else self._held.append(route))

    def release(self):
        self._open = True
        for route in self._held:
            route.continue_()


def lose_answers(page, path, times):
    """The server acts on the next requests for a path, but its answers never arrive."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(f"**/api/{path}?*", lose, times=times)
