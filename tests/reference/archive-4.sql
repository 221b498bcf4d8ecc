-- An archive that release 0.7.0 made from one WebVTT file, with a confirmation and a correction.
BEGIN TRANSACTION;
CREATE TABLE changes (  -- what the search index has to catch up with
  serial INTEGER PRIMARY KEY AUTOINCREMENT, nonce INTEGER NOT NULL DEFAULT (random()),
  recording INTEGER NOT NULL, segment INTEGER,
  erases INTEGER NOT NULL DEFAULT 0  -- whether text was deleted, which must then leave the index's files too
);
INSERT INTO "changes" VALUES(1,277883710068439258,1,NULL,0);
INSERT INTO "changes" VALUES(2,-4329955259707547116,1,NULL,0);
INSERT INTO "changes" VALUES(3,-3168296043131269506,1,1,0);
INSERT INTO "changes" VALUES(4,-1315814205132604201,1,1,0);
CREATE TABLE corrections (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, seconds REAL NOT NULL, undone INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "corrections" VALUES(1,'2027-01-04T14:44:35+00:00',0.0,0);
INSERT INTO "corrections" VALUES(2,'2027-01-04T14:44:35+00:00',0.0,0);
CREATE TABLE edits (
  correction INTEGER NOT NULL REFERENCES corrections, segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
  version INTEGER NOT NULL,  -- the version of the segment that this edit made
  start REAL NOT NULL, end REAL NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, gain REAL NOT NULL,
  words_before TEXT, checked_before TEXT NOT NULL
);
INSERT INTO "edits" VALUES(1,1,1,3.5,5.0,'At dusk.','At dusk.',3.528594970703125e-02,NULL,'[]');
INSERT INTO "edits" VALUES(2,1,2,1.276,1.69,'miler','miller',3.86361857042198386658e-02,'[["The",1.0,1.276,null],["miler",1.276,1.69,null],["opened",1.69,2.172,null],["the",2.172,2.448,null],["sluice.",2.448,3.0,null],["At",3.5,4.0,1.0],["dusk.",4.0,5.0,1.0]]','[[3.5,5]]');
CREATE TABLE forecasts (
  segment INTEGER PRIMARY KEY REFERENCES segments ON DELETE CASCADE, recording INTEGER NOT NULL,
  start REAL NOT NULL, end REAL NOT NULL, predicted REAL NOT NULL, indexability REAL NOT NULL,
  lesson TEXT,  -- once it is checked: the errors expected and found, among its words and in its pauses
  sounds TEXT NOT NULL, slots BLOB NOT NULL  -- the index's entries for guesses; each word's and pause's prediction
);
INSERT INTO "forecasts" VALUES(1,1,1.0,5.0,0.581,0.7462,'[1.530517578125,0.0,1,0]','enNLR1mIl@r0 enNLRPNT2mIl@roUp@nd3 enNLRPNT3mIl@roUp@ndD@3 enPNT1oUp@nd3 enPNT2oUp@ndD@3 enPNTSLS3oUp@ndD@slus3 enSLS1slus3 enSLST2slusAt3 enSLSTSK3slusAtdVsk3 enT1D@2 enTNLR2D@mIl@r2 enTNLRPNT3D@mIl@roUp@nd3 enTSK1dVsk0 enTSLS2D@slus3 enTSLST3D@slusAt3',X'E8030000FC04000014329624017D24FC0400009A060000823BD1290124299A0600007C0800005A391F2701B3267C08000090090000CC321D2401092490090000B80B0000583BFC2A01362AB80B0000AC0D0000562C092100FE20AC0D0000A00F00008630F32201D722A00F0000881300003637EC25019D25');
CREATE TABLE languages (code TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "languages" VALUES('en');
CREATE TABLE passages (
  segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE, start REAL NOT NULL, end REAL NOT NULL,
  recording INTEGER NOT NULL, wordless INTEGER NOT NULL, damage REAL NOT NULL, rate REAL NOT NULL,
  PRIMARY KEY (segment, start, end)
) WITHOUT ROWID;
INSERT INTO "passages" VALUES(1,1.0,1.276,1,0,0.0175323486328125,0.0035064697265625);
INSERT INTO "passages" VALUES(1,1.69,3.5,1,0,1.002044677734375e-01,0.0200408935546875);
CREATE TABLE queues (  -- a recording has one for its words and one for its pauses; urgency is the best priority
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, wordless INTEGER NOT NULL,
  factor REAL NOT NULL, urgency REAL, PRIMARY KEY (recording, wordless)
) WITHOUT ROWID;
INSERT INTO "queues" VALUES(1,1,1.0,NULL);
INSERT INTO "queues" VALUES(1,0,9.6790677753326737065e-01,1.93977166994048072501e-02);
CREATE TABLE recordings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  source BLOB, part TEXT,  -- the file, and which of its recordings
  size INTEGER, modified INTEGER, digest TEXT,  -- of that file; a size of -1 means that the recording is detached
  audio BLOB, language TEXT, gaps TEXT,
  seconds REAL, segments INTEGER NOT NULL DEFAULT 0, terms INTEGER NOT NULL DEFAULT 0,
  forecast_among INTEGER,  -- the archive's size in segments when this was last predicted; NULL if never
  indexability REAL, corrected INTEGER NOT NULL DEFAULT 0,
  predicted_damage REAL NOT NULL DEFAULT 0, profile TEXT NOT NULL DEFAULT '[]',
  origin TEXT, tracks TEXT NOT NULL DEFAULT '[]',
  outdated INTEGER NOT NULL DEFAULT 0,  -- whether the next `add` must read the file again, changed or not
  speakers_given INTEGER  -- the number of speakers that its audio was transcribed with, if the user gave one
);
INSERT INTO "recordings" VALUES(1,'mill',X'6D696C6C2E767474','',123,1799073865980590104,'390930391763648c19b3e6987636cd431715c5415bc5b38e2fd8f044ad4f28a7',NULL,'en','[]',5.0,1,4,1,0.7462,1,1.9318389892578125e-01,'[null,null,null,null,null,null,null,null,null,null,null,null,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75,75]','subtitles','[]',0,NULL);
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
  sizes TEXT  -- if it has several speakers, how many of the tokens, terms and written tokens each utterance has
);
INSERT INTO "segments" VALUES(1,1,2,1.0,5.0,'[[1.0,3.0,5,"Ann",null],[3.5,5.0,2,"Bob",null]]','en','[[3.5,5],[1.276,1.69]]','the miller opened the sluice at dusk','en:miller en:open en:sluice en:dusk','[["The",1.0,1.276,null],["miller",1.276,1.69,1.0],["opened",1.69,2.172,null],["the",2.172,2.448,null],["sluice.",2.448,3.0,null],["At",3.5,4.0,1.0],["dusk.",4.0,5.0,1.0]]','[["The",1.0,1.276,null],["miler",1.276,1.69,null],["opened",1.69,2.172,null],["the",2.172,2.448,null],["sluice.",2.448,3.0,null],["At",3.5,4.0,null],["dusk.",4.0,5.0,null]]','the miller opened the sluice at dusk','[[5,2],[3,1],[5,2]]');
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE speakers (
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, name TEXT NOT NULL, PRIMARY KEY (recording, name)
) WITHOUT ROWID;
INSERT INTO "speakers" VALUES(1,'Ann');
INSERT INTO "speakers" VALUES(1,'Bob');
CREATE TABLE terms (term TEXT PRIMARY KEY, holding INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "terms" VALUES('en:dusk',1);
INSERT INTO "terms" VALUES('en:miler',1);
INSERT INTO "terms" VALUES('en:open',1);
INSERT INTO "terms" VALUES('en:sluice',1);
CREATE INDEX recordings_by_source ON recordings (source);
CREATE INDEX recordings_by_size ON recordings (size);
CREATE INDEX recordings_by_audio ON recordings (audio);
CREATE INDEX recordings_totals ON recordings (forecast_among, segments, terms, predicted_damage);
CREATE INDEX segments_by_recording ON segments (recording, start, language);
CREATE INDEX edits_by_correction ON edits (correction);
CREATE INDEX edits_by_segment ON edits (segment);
CREATE INDEX forecasts_by_recording ON forecasts (recording, start, end, indexability, lesson);
CREATE INDEX forecasts_by_indexability ON forecasts (indexability);
CREATE INDEX passages_by_rate ON passages (recording, wordless, rate DESC);
CREATE INDEX queues_by_urgency ON queues (urgency, factor);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('recordings',1);
INSERT INTO "sqlite_sequence" VALUES('segments',1);
INSERT INTO "sqlite_sequence" VALUES('changes',4);
INSERT INTO "sqlite_sequence" VALUES('corrections',2);
COMMIT;
PRAGMA application_id = 1700885101;
PRAGMA user_version = 4;
