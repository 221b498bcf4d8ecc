"""`earmark review`."""

import os
from difflib import get_close_matches
from pathlib import Path

import earmark
from earmark.cli import flags
from earmark.cli.messages import tell
from earmark.cli.serve import serve_until_stopped
from earmark.errors import EarmarkError


def review(archive: flags.Archive, host: flags.Host = "127.0.0.1", port: flags.Port = 8766) -> None:
    """Add, search, correct and download recordings in the browser. A new name starts an archive. Ctrl-C stops."""
    from earmark.archive.storage.own_folder import delete_empty_archive
    from earmark.web.review import review_site
    from earmark.web.server import Address

    new = not os.path.lexists(archive)
    label, address = _announcement(archive) if new else "Review", Address(host, port)
    with earmark.Archive(archive, create=new) as opened:
        serve_until_stopped(review_site(address, opened, new=new), label)
        unused = new and not opened.store.recordings.names(1)
    if unused and delete_empty_archive(opened.store.folder):
        tell(f"Nothing was added, so {archive} was not kept.")


def _announcement(archive: Path) -> str:
    """Say that the archive is new, in case its name was mistyped. A name that must be a slip is refused."""
    from earmark.archive.ingest.inputs import ENDINGS

    if archive.suffix[1:].lower() in ENDINGS:
        raise EarmarkError(f"{archive}: is named like a recording or a transcript; name an archive, as in town.earmark")
    if not os.path.isdir(archive.parent):  # noqa: PTH112 - never raises
        raise EarmarkError(f"{archive}: no such archive, and no folder {archive.parent} to start one in")
    indexed = [path.name.removesuffix("-index") for path in archive.parent.glob("*-index")]
    near = get_close_matches(archive.name, [name for name in indexed if archive.with_name(name).exists()], 1, 0.4)
    hint = f" (the existing one is {archive.with_name(near[0])})" if near else ""
    return f"Started {archive} as a new, empty archive{hint}. Add recordings at"
