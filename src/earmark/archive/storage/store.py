"""The archive's SQLite database. Every query on it is a method of one of the tables named here."""

import os
from pathlib import Path

from earmark.archive.storage.changes import ChangeLog
from earmark.archive.storage.copies import Copies
from earmark.archive.storage.corrections import Corrections
from earmark.archive.storage.files import Files
from earmark.archive.storage.forecasts import Forecasts
from earmark.archive.storage.own_folder import OwnFolder
from earmark.archive.storage.recordings import Recordings
from earmark.archive.storage.relabellings import Relabellings
from earmark.archive.storage.renamings import Renamings
from earmark.archive.storage.schema import SCHEMA
from earmark.archive.storage.segments import Segments
from earmark.archive.storage.settings import StoredSettings
from earmark.archive.storage.speakers import Speakers
from earmark.archive.storage.terms import TermCounts
from earmark.errors import EarmarkError
from earmark.system.database import Database
from earmark.text.words import fold


class Store(Database):
    def __init__(self, path: Path, *, create: bool, durable: bool = True) -> None:
        if not create and not os.path.lexists(path):
            raise EarmarkError(f"{path}: no such archive; `earmark archive add` or `earmark review` makes one")
        if os.path.isdir(path):  # noqa: PTH112 - never raises
            raise EarmarkError(f"{path}: is a folder, and an archive is one file; name the archive first")
        super().__init__(path, SCHEMA, durable=durable)
        self._database.create_function("fold", 1, fold, deterministic=True)
        self.folder = OwnFolder(path)
        self.recordings, self.files = Recordings(self, self.folder), Files(self, self.folder)
        self.copies, self.renamings = Copies(self, self.folder), Renamings(self)
        self.segments, self.relabellings = Segments(self), Relabellings(self)
        self.corrections, self.forecasts, self.terms = Corrections(self), Forecasts(self), TermCounts(self)
        self.changes, self.settings, self.speakers = ChangeLog(self), StoredSettings(self), Speakers(self)
        if not self.read_only:
            self.folder.take_back(self.files.is_used)
