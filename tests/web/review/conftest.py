import pytest
from desk import HOSTILE, talk_json
from helpers import ctm

from earmark import Archive
from earmark.web.review import review_site
from earmark.web.server import Address, serving


@pytest.fixture
def empty(tmp_path):
    with Archive(tmp_path / "town.earmark", create=True) as opened:
        yield opened


@pytest.fixture
def archive(empty, tmp_path, save, examples):
    """`talk` has audio, and comes first in the queue. `notes` has none."""
    save("in/talk.json", talk_json())
    save("in/talk.mp3", (examples / "talk.mp3").read_bytes())
    later = "it was a long and very quiet day for all of us and then we thanked ackerberg? for it"
    save("in/notes.ctm", ctm("notes", f"{later} and so it was a{HOSTILE}a giraffe").replace(" 0.2\n", " 0.45\n"))
    empty.add(tmp_path / "in", "en")
    return empty


@pytest.fixture
def site(empty):
    """The page of the test's archive, which stays empty unless the test also asks for `archive`."""
    made = review_site(Address("127.0.0.1", 0), empty)
    with serving(made.app, made.address):
        yield made
