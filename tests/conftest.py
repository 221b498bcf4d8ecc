import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import earmark
from earmark.recognizer.model import Model
from earmark.recognizer.prepare import prepared_model


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """The key behind the pages' links stays out of the developer's home."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def model():
    return Model(prepared_model())


@pytest.fixture(scope="session")
def transcriber():
    return earmark.Transcriber()


@pytest.fixture(scope="session")
def program():
    """Finds a program that a test checks against. Without it the test is skipped, except in CI."""

    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture
def run(tmp_path):
    """Runs the real command in the test's folder."""

    def command(*arguments, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "earmark", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return command


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def archive(tmp_path):
    """An empty one, with a name that needs escaping in an address."""
    with earmark.Archive(tmp_path / "mes archives é#?%.earmark", create=True) as opened:
        yield opened


@pytest.fixture
def ffmpeg(program, tmp_path, examples):
    def make(name, *options, source=None):
        source = source or ["-i", examples / "talk.mp3"]
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([program("ffmpeg"), "-v", "error", "-y", *source, *options, tmp_path / name], check=True)
        return tmp_path / name

    return make


@pytest.fixture(scope="session")
def browser(program):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--autoplay-policy=no-user-gesture-required"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags)


@pytest.fixture
def page(browser):
    opened, errors = browser.new_context().new_page(), []
    opened.on("pageerror", errors.append)
    # A test's first route turns interception on, and Chromium can let the next request through before that takes
    # effect. This route matches nothing, and keeps interception on from before the page loads.
    opened.context.route("**/never-requested", lambda route: route.abort())
    yield opened
    opened.context.close()
    assert not errors
