"""The room and the review page as another machine sees them: over plain HTTP, at the link that earmark prints.

A laptop and a phone are two network namespaces with a cable between them, and no way to the real network.
"""

import os
import shlex
import subprocess
import uuid
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from desk import button, field, news, played_past, problem, talk_json
from helpers import served, until
from playwright.sync_api import Error, expect
from rooms import shows, state_is
from tones import running, speak

LAPTOP, PHONE = "192.0.2.10", "192.0.2.20"


@pytest.fixture(scope="module")
def hosts(program):
    """For each address, the words that run a command on its host.

    Chromium drops its requests when the network changes, so the links are up before it starts. They get no IPv6
    address, which would appear a second or two later.
    """
    ip, names = program("ip"), {address: f"earmark-{uuid.uuid4().hex}" for address in (LAPTOP, PHONE)}

    def configure(command):
        return subprocess.check_output([ip, *command.split()], text=True)

    with ExitStack() as stack:
        for name in names.values():
            if (made := subprocess.run([ip, "netns", "add", name], capture_output=True, text=True)).returncode:
                (pytest.fail if os.environ.get("CI") and not os.geteuid() else pytest.skip)(made.stderr)
            stack.callback(configure, f"netns delete {name}")
        configure(f"-n {names[LAPTOP]} link add eth0 type veth peer name eth0 netns {names[PHONE]}")
        for address, name in names.items():
            configure(f"-n {name} address add {address}/24 dev eth0")
            for setting in ("eth0 addrgenmode none", "eth0 up", "lo up"):
                configure(f"-n {name} link set {setting}")
        until(lambda: all("state UP" in configure(f"-n {name} link show eth0") for name in names.values()))
        assert "inet6" not in configure(f"-n {names[PHONE]} address show eth0")
        yield {address: [ip, "netns", "exec", name] for address, name in names.items()}


@pytest.fixture(scope="module")
def browser(browser, hosts, program, tmp_path_factory):
    """Chromium on the phone, where every `page` of this file opens."""
    launcher = tmp_path_factory.mktemp("phone") / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join([*hosts[PHONE], program("chromium")])} --no-proxy-server "$@"\n')
    launcher.chmod(0o700)
    with browser.browser_type.launch(executable_path=launcher) as launched:
        yield launched


def follow(page, link):
    assert urlsplit(link).hostname == LAPTOP
    page.goto("about:blank")  # or a link that differs only in its token would not load the page afresh
    page.goto(link)
    assert not page.evaluate("isSecureContext")


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path().read_text()


def test_a_reader_follows_the_room_and_keeps_its_text(hosts, page, tmp_path):
    with running(tmp_path, "-", "--serve", "--host", "0.0.0.0", "-o", "class.txt", within=hosts[LAPTOP]) as process:
        _, reader, overlay = process.links
        speak(process, "one two")
        follow(page, f"{reader}x")
        state_is(page, "This link is not valid: ask for a new one")
        shows(page, "")
        for link in (overlay, reader):
            follow(page, link)
            state_is(page, "Listening")
        speak(process, "three")
        shows(page, "one two three")
        page.wait_for_function("() => document.querySelector('#awake').currentTime > 0")
        process.stdin.close()
        state_is(page, "Ended")
        assert "one two three" in downloaded(page, "Download the text")


def test_a_colleague_adds_hears_corrects_and_downloads_a_recording(hosts, page, tmp_path, save, examples):
    with served("review", tmp_path / "town.earmark", "--host", "0.0.0.0", within=hosts[LAPTOP]) as server:
        follow(page, f"{server.link}x")
        expect(problem(page)).to_contain_text("This link is not valid")
        follow(page, server.link)
        page.locator(".zone input").first.set_input_files([examples / "talk.mp3", save("talk.json", talk_json())])
        button(page, "Add 2 files").click()
        button(page, "Start correcting").click()
        played_past(page, 0.5)
        field(page).fill(field(page).input_value().replace("Ackerberg", "Achterberg"))
        button(page, "Save").click()
        expect(news(page)).to_contain_text("Saved")
        page.get_by_role("link", name="Recordings").click()
        page.get_by_role("link", name="talk", exact=True).click()
        page.click("#tool-download")
        assert "Doctor Achterberg," in downloaded(page, "Text for any program")


def test_by_default_only_the_laptop_itself_can_connect(hosts, page, tmp_path, program):
    with (
        running(tmp_path, "-", "--serve", "-o", "class.txt", within=hosts[LAPTOP]) as live,
        served("review", tmp_path / "town.earmark", within=hosts[LAPTOP]) as review,
    ):
        for link in (live.links[1], review.link):
            assert b"earmark" in subprocess.check_output(
                [*hosts[LAPTOP], program("curl"), "-s", "--noproxy", "*", link]
            )
            with pytest.raises(Error, match="ERR_CONNECTION_REFUSED"):
                page.context.new_page().goto(link.replace("127.0.0.1", LAPTOP))
