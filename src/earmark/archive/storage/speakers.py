"""The names of each recording's speakers."""

from collections.abc import Iterable

from earmark.archive.storage.recordings import listed
from earmark.errors import EarmarkError
from earmark.system.database import Table
from earmark.text.words import fold, printable


def speaker_key(name: str) -> str:
    """Return a name without case, accents or spaces. A search takes names with the same key for one speaker."""
    return "".join(fold(printable(name)).split())


class Speakers(Table):
    def names(self, recording: int | None = None) -> list[str]:
        """Return the speakers of a recording or, by default, of the whole archive."""
        own = "?1 IS NULL" if recording is None else "recording = ?1"
        rows = self._db.rows(f"SELECT DISTINCT name FROM speakers WHERE {own} ORDER BY name", recording)
        return [name for (name,) in rows]

    def find(self, typed: str, recording: int | None = None) -> str | None:
        """Return a speaker's name as it is stored, or None if there is no such speaker."""
        names, key = self.names(recording), speaker_key(typed)
        return typed if typed in names else next((name for name in names if speaker_key(name) == key), None)

    def named(self, typed: str, recording: int | None = None) -> str:
        if found := self.find(typed, recording):
            return found
        names, place = self.names(recording), "has" if recording is None else "this recording has"
        known = f"its speakers are {listed(names)}" if names else "it names no speakers"
        raise EarmarkError(f"{self._db.path}: {place} no speaker named '{typed}'; {known}", "no-speaker", speaker=typed)

    def replace(self, recording: int, names: Iterable[str]) -> None:
        self._db.change("DELETE FROM speakers WHERE recording = ?", recording)
        self._db.change_many("INSERT INTO speakers VALUES (?, ?)", [(recording, name) for name in names])
