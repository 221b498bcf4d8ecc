"""A captions server whose events the test publishes itself."""

from contextlib import contextmanager

from helpers import spoken
from playwright.sync_api import expect
from tones import captions_of

from earmark import Language, Partial, Status, Style
from earmark.streaming.pushed import PushedAudio
from earmark.web.captions import CaptionsSite
from earmark.web.room import Room
from earmark.web.server import Address, serving


def new_room(**earlier):
    room = Room(Style(), [0.1, 0.5, 0.9], **earlier)
    room.publish(Language("fr"))
    return room


@contextmanager
def opened(room, port=0, public=False):
    address = Address("127.0.0.1", port)
    address.public = public  # apply a network's rules, but keep the socket on loopback
    captions = captions_of(iter([]))
    site = CaptionsSite(address, room, captions, PushedAudio())
    site.port, site.captions = address.port, captions
    with serving(site.app, address):
        yield site


def say(room, text, partial=""):
    for event in (*spoken(text).words, Partial(partial), Status("listening")):
        room.publish(event)


def shows(page, text):
    expect(page.locator("#text")).to_have_text(text, use_inner_text=True, timeout=30_000)


def state_is(page, text):
    expect(page.locator("#state")).to_have_text(text, timeout=30_000)
