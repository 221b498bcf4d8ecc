"""Where earmark keeps what only its user may read."""

from pathlib import Path

import platformdirs


def state_folder(*names: str) -> Path:
    """Return the user's folder for earmark's state, or a folder inside it. It may not exist yet."""
    return Path(platformdirs.user_state_dir("earmark", appauthor=False), *names)
