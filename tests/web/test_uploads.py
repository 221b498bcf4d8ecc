import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
from fastapi import APIRouter, Request

from earmark.web.server import Address, Site, serving

LIMIT = 1 << 20


@pytest.fixture(scope="module")
def post():
    async def count(request: Request):
        return sum([len(chunk) async for chunk in request.stream()])

    routes, address = APIRouter(), Address("127.0.0.1", 0)
    routes.post("/large")(count)
    routes.post("/small")(count)

    def send(route, body, token="key", **headers):
        with closing(HTTPConnection("127.0.0.1", address.port, timeout=30)) as server:
            server.request("POST", f"/api/{route}?token={token}", body, headers)
            answer = server.getresponse()
            return answer.status, json.load(answer)

    with serving(Site(address, "review/review.html", routes, "key", {"/api/large": LIMIT}).app, address):
        yield send


@pytest.mark.parametrize("sent", [bytes, lambda size: iter([bytes(size - 9), bytes(9)])], ids=["whole", "chunked"])
def test_only_a_route_for_uploads_takes_a_large_body_and_only_up_to_its_limit(post, sent):
    assert post("large", sent(LIMIT)) == (200, LIMIT)
    assert post("large", sent(LIMIT + 1)) == (413, {"error": "the request is over the limit of 1 MB"})
    assert post("small", sent(LIMIT))[0] == 413


def test_an_upload_is_refused_before_its_body_is_sent(post):
    unsent = {"Content-Length": str(LIMIT)}
    assert post("large", None, token="wrong", **unsent)[0] == 403
    assert post("large", None, Origin="http://example.org", **unsent)[0] == 403
    assert post("large", None, **{"Content-Length": str(1 << 40)})[0] == 413
