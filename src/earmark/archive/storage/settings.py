"""The settings that an archive keeps, each a text or a file's content under a name."""

import secrets
from collections.abc import Mapping
from typing import Any

from earmark.system.database import Table


class StoredSettings(Table):
    def all(self) -> dict[str, Any]:
        return dict(self._db.rows("SELECT name, value FROM settings ORDER BY name"))

    def identity(self) -> str | None:
        """Return a random name that stays the archive's wherever it moves, or None until it has been given one."""
        found: str | None = self._db.value("SELECT value FROM settings WHERE name = 'identity'")
        return found

    def give_identity(self) -> None:
        if self.identity() is None:
            with self._db.writing():
                self._db.change("INSERT OR IGNORE INTO settings VALUES ('identity', ?)", secrets.token_hex(16))

    def replace_all(self, settings: Mapping[str, str | bytes]) -> None:
        """Replace the settings, and make every recording due to be predicted again."""
        with self._db.writing():
            self._db.change("DELETE FROM settings WHERE name != 'identity'")
            self._db.change_many("INSERT INTO settings VALUES (?, ?)", settings.items())
            self._db.change("UPDATE recordings SET forecast_among = NULL")
