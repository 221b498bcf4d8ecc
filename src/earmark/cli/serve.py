"""Keeping a page up until the user stops it."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from earmark.cli.messages import tell

if TYPE_CHECKING:
    from earmark.web.server import Site


def serve_until_stopped(site: Site, label: str) -> None:
    from earmark.web.server import serving

    with suppress(KeyboardInterrupt), serving(site.app, site.address):
        tell(f"{label}: {site.link}\nCtrl-C stops.")
        while True:
            time.sleep(60)


def serve() -> None:
    """Serve OpenAI's transcription API."""
