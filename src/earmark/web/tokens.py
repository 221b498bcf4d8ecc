"""Tokens, which are the secrets in the pages' links."""

import base64
import hmac
import logging
import os
import secrets
from pathlib import Path

from filelock import FileLock

from earmark.system.os_errors import cause_of
from earmark.system.state import state_folder

_log = logging.getLogger(__name__)

_KEY_BYTES, _TOKEN_BYTES = 32, 12


def new_token() -> str:
    return secrets.token_urlsafe(_TOKEN_BYTES)


def lasting_token(subject: str) -> str:
    """Return a token that is the same at every start, for this user and this subject.

    It derives from a key that only the user can read. If an archive held the key, its readers could change it too.
    """
    folder = state_folder()
    try:
        key = _key(folder)
    except OSError as error:
        _log.warning("cannot keep a key in %s: %s; this link will change at the next start", folder, cause_of(error))
        return new_token()
    return base64.urlsafe_b64encode(hmac.digest(key, os.fsencode(subject), "sha256")[:_TOKEN_BYTES]).decode()


def _key(folder: Path) -> bytes:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(folder / "links.lock"):
        (file := folder / "links.key").touch(0o600)
        if len(key := file.read_bytes()) != _KEY_BYTES:
            file.write_bytes(key := secrets.token_bytes(_KEY_BYTES))
    return key
