"""The tables of an archive, in the latest version of its format."""

from earmark.archive.storage.migrations import MIGRATIONS
from earmark.system.database import Schema

_LAYOUT = """
CREATE TABLE recordings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  source BLOB, part TEXT,  -- the file, and which of its recordings; an uploaded file's path is relative
  size INTEGER, modified INTEGER, digest TEXT,  -- of that file; a size of -1 means that the recording is detached
  audio BLOB, language TEXT, gaps TEXT,
  seconds REAL, segments INTEGER NOT NULL DEFAULT 0, terms INTEGER NOT NULL DEFAULT 0,
  forecast_among INTEGER,  -- the archive's size in segments when this was last predicted; NULL if never
  indexability REAL, corrected INTEGER NOT NULL DEFAULT 0,
  predicted_damage REAL NOT NULL DEFAULT 0, profile TEXT NOT NULL DEFAULT '[]',
  origin TEXT, tracks TEXT NOT NULL DEFAULT '[]',
  outdated INTEGER NOT NULL DEFAULT 0,  -- whether the next `add` must read the file again, changed or not
  speakers_given INTEGER,  -- the number of speakers that its audio was transcribed with, if the user gave one
  aligned_audio TEXT,  -- for a typed transcript, what its audio was when the two were aligned
  missed REAL NOT NULL DEFAULT 0, feared REAL NOT NULL DEFAULT 0,  -- the surprises in its checked passages
  odds REAL NOT NULL DEFAULT 1  -- what all checks have taught: a factor on the odds of its predicted losses
);
CREATE INDEX recordings_by_source ON recordings (source);
CREATE INDEX recordings_by_size ON recordings (size);
CREATE INDEX recordings_by_audio ON recordings (audio);
CREATE INDEX recordings_totals ON recordings (forecast_among, segments, terms, predicted_damage);

CREATE TABLE segments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  version INTEGER NOT NULL DEFAULT 0, start REAL NOT NULL, end REAL NOT NULL,
  utterances TEXT,  -- NULL for a single one with no speaker
  language TEXT NOT NULL, checked TEXT NOT NULL DEFAULT '[]',
  tokens TEXT NOT NULL, terms TEXT NOT NULL,  -- what the search index is built from
  words TEXT,  -- NULL until it is corrected
  original TEXT NOT NULL,
  written TEXT NOT NULL DEFAULT '',  -- for the index too: the tokens as they are written
  sizes TEXT,  -- if it has several speakers, how many of the tokens, terms and written tokens each utterance has
  relabelled TEXT  -- the utterances as they now stand, if a correction has changed their speakers
);
CREATE INDEX segments_by_recording ON segments (recording, start, language);

CREATE TABLE corrections (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, seconds REAL NOT NULL, undone INTEGER NOT NULL DEFAULT 0,
  kind TEXT NOT NULL DEFAULT 'edit',
  request TEXT  -- a name that its sender gave it, so that sending it again does not make it twice
);
CREATE UNIQUE INDEX corrections_by_request ON corrections (request);
CREATE TABLE edits (
  correction INTEGER NOT NULL REFERENCES corrections, segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
  version INTEGER NOT NULL,  -- the version of the segment that this edit made
  start REAL NOT NULL, end REAL NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, gain REAL NOT NULL,
  words_before TEXT, checked_before TEXT NOT NULL,
  whole INTEGER NOT NULL DEFAULT 0  -- whether someone checked all of a passage, rather than only changing some words
);
CREATE INDEX edits_by_correction ON edits (correction);
CREATE INDEX edits_by_segment ON edits (segment);
CREATE TABLE relabellings (  -- changes of speaker: of a stretch of a segment or, without one, of all a speaker's words
  correction INTEGER NOT NULL REFERENCES corrections,
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  before TEXT, after TEXT NOT NULL, segment INTEGER, start REAL NOT NULL, end REAL NOT NULL
);
CREATE INDEX relabellings_by_correction ON relabellings (correction);
CREATE INDEX relabellings_by_recording ON relabellings (recording);
CREATE TABLE renamings (  -- changes of a recording's name
  correction INTEGER NOT NULL REFERENCES corrections,
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  before TEXT NOT NULL, after TEXT NOT NULL, PRIMARY KEY (correction, recording)
) WITHOUT ROWID;

CREATE TABLE copies (  -- other files that hold a recording's audio, byte for byte
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  path BLOB NOT NULL, size INTEGER NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (recording, path)
);
CREATE INDEX copies_by_path ON copies (path);

CREATE TABLE subtitles (  -- the cues of a recording that came from a subtitle file, as they were written
  recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, cues TEXT NOT NULL
);

CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);

-- The tables below can be recomputed from those above. `holding` is a term's document frequency.
CREATE TABLE terms (term TEXT PRIMARY KEY, holding INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE languages (code TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE speakers (
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, name TEXT NOT NULL, PRIMARY KEY (recording, name)
) WITHOUT ROWID;
CREATE TABLE forecasts (
  segment INTEGER PRIMARY KEY REFERENCES segments ON DELETE CASCADE, recording INTEGER NOT NULL,
  start REAL NOT NULL, end REAL NOT NULL, predicted REAL NOT NULL, indexability REAL NOT NULL,
  lesson TEXT,  -- once it is checked: the errors expected and found, among its words and in its pauses; the surprises
  sounds TEXT NOT NULL, slots BLOB NOT NULL  -- the index's entries for guesses; each word's and pause's prediction
);
CREATE INDEX forecasts_by_recording ON forecasts (recording, start, end, indexability, lesson);
CREATE TABLE passages (
  segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE, start REAL NOT NULL, end REAL NOT NULL,
  recording INTEGER NOT NULL, wordless INTEGER NOT NULL, damage REAL NOT NULL, rate REAL NOT NULL,
  PRIMARY KEY (segment, start, end)
) WITHOUT ROWID;
CREATE INDEX passages_by_rate ON passages (recording, wordless, rate DESC);
CREATE TABLE queues (  -- a recording has one for its words and one for its pauses; urgency is the best priority
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, wordless INTEGER NOT NULL,
  factor REAL NOT NULL, urgency REAL, PRIMARY KEY (recording, wordless)
) WITHOUT ROWID;
CREATE INDEX queues_by_urgency ON queues (urgency, factor);
CREATE TABLE changes (  -- what the search index has to catch up with
  serial INTEGER PRIMARY KEY AUTOINCREMENT, nonce INTEGER NOT NULL DEFAULT (random()),
  recording INTEGER NOT NULL, segment INTEGER,
  erases INTEGER NOT NULL DEFAULT 0  -- whether text was deleted, which must then leave the index's files too
);
"""

SCHEMA = Schema("an earmark archive", application=0x6561726D, layout=_LAYOUT, migrations=MIGRATIONS)
