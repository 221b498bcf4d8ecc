"""`earmark serve`, and keeping any server up until the user stops it."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from earmark.cli import flags
from earmark.cli.messages import tell
from earmark.errors import EarmarkError
from earmark.options import RecognizerSettings

if TYPE_CHECKING:
    from earmark.web.server import Site

_HOST_HELP = "The address to listen on. 0.0.0.0 lets in other machines, and needs a token."
_TOKEN_HELP = "The API key that clients must send. Other users can see a command line, so prefer the variable."
_QUEUE_HELP = "How many requests to hold at once. Further ones are told to try again."


def serve_until_stopped(site: Site, label: str) -> None:
    from earmark.web.server import serving

    with serving(site.app, site.address):
        _wait_for_ctrl_c(f"{label}: {site.link}")


def _wait_for_ctrl_c(news: str) -> None:
    with suppress(KeyboardInterrupt):
        tell(f"{news}\nCtrl-C stops.")
        while True:
            time.sleep(60)


def serve(
    host: Annotated[str, Option(help=_HOST_HELP)] = "127.0.0.1",
    port: flags.Port = 8768,
    token: Annotated[str | None, Option(metavar="T", envvar="EARMARK_TOKEN", help=_TOKEN_HELP)] = None,
    queue: Annotated[int, Option(metavar="N", min=1, max=256, help=_QUEUE_HELP)] = 32,
    model: flags.Model = None,
    threads: flags.Threads = None,
) -> None:
    """Serve OpenAI's transcription API to other programs. Press Ctrl-C to stop."""
    from earmark.web.server import Address, is_public, serving

    if token is not None and not (token.isascii() and token.isprintable() and token.split() == [token]):
        raise EarmarkError("the token must be ASCII letters, digits or signs, with no space, and cannot be empty")
    if is_public(host) and not token:
        raise EarmarkError(f"other machines may reach {host}, so set EARMARK_TOKEN or --token to a long secret")
    address = Address(host, port)

    from earmark.pipeline.sharing import SharedPipeline
    from earmark.web.openai_api.app import MOST_SECONDS, Limits, TranscriptionApi

    pipeline = SharedPipeline(RecognizerSettings(model=model, threads=threads), MOST_SECONDS)
    api = TranscriptionApi(address, pipeline, token, Limits(queue))
    with serving(api.app, address):
        _wait_for_ctrl_c(f"The API's base URL: {address.shared}/v1")
        api.stop()
