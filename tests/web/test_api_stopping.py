import json
import threading
from concurrent.futures import CancelledError
from http.client import HTTPConnection

from earmark.web.openai_api.app import Limits, TranscriptionApi
from earmark.web.server import Address, serving

FORM = b'--B\r\nContent-Disposition: form-data; name="file"; filename="a.wav"\r\n\r\nsound\r\n--B--\r\n'


class Slow:
    """A pipeline whose piece of audio takes longer than a stopping server waits."""

    def __init__(self):
        self.begun, self.done, self.drop = threading.Event(), threading.Event(), lambda _: None

    def transcribe(self, *_):
        self.begun.set()
        self.done.wait(60)
        raise CancelledError


def test_a_request_that_outlasts_the_server_is_told_that_it_is_stopping():
    address, pipeline = Address("127.0.0.1", 0), Slow()
    api, client = TranscriptionApi(address, pipeline, None, Limits(1)), HTTPConnection("127.0.0.1", address.port, 60)
    with serving(api.app, address):
        client.request("POST", "/v1/audio/transcriptions", FORM, {"Content-Type": "multipart/form-data; boundary=B"})
        assert pipeline.begun.wait(60)
    answer = client.getresponse()
    pipeline.done.set()
    assert answer.status == 503 and json.load(answer)["error"]["message"] == "the server is stopping"
