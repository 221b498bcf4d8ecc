-- An archive as format 1 wrote it. Never edit it: every later release must open it.
PRAGMA application_id = 1700885101;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE changes (  -- what the search index has to catch up with
  serial INTEGER PRIMARY KEY AUTOINCREMENT, nonce INTEGER NOT NULL DEFAULT (random()),
  recording INTEGER NOT NULL, segment INTEGER
);
INSERT INTO "changes" VALUES(1,5545781040408139741,1,NULL);
INSERT INTO "changes" VALUES(2,-2134004359829054355,1,NULL);
INSERT INTO "changes" VALUES(3,-1452617760013176837,1,1);
CREATE TABLE corrections (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, seconds REAL NOT NULL, undone INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "corrections" VALUES(1,'2027-01-01T10:57:16+00:00',4.0,0);
CREATE TABLE edits (
  correction INTEGER NOT NULL REFERENCES corrections, segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
  version INTEGER NOT NULL,  -- the one that it made
  start REAL NOT NULL, end REAL NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, gain REAL NOT NULL,
  words_before TEXT, checked_before TEXT NOT NULL
);
INSERT INTO "edits" VALUES(1,1,1,0.0,3.15,'Les enfants de Quéron ont mesuré la rivière','Les enfants de Kerhuon ont mesuré la rivière',4.25930023193359375e-02,NULL,'[]');
CREATE TABLE forecasts (
  segment INTEGER PRIMARY KEY REFERENCES segments ON DELETE CASCADE, recording INTEGER NOT NULL,
  start REAL NOT NULL, end REAL NOT NULL, predicted REAL NOT NULL, indexability REAL NOT NULL,
  lesson TEXT,  -- once it is checked: the errors expected and found, among its words and in its pauses
  sounds TEXT NOT NULL, slots BLOB NOT NULL
);
INSERT INTO "forecasts" VALUES(1,1,0.0,3.15,0.9698,0.9949,'[1.3036422729492188,0.0,1,0]','FTKR KR KRNSR TKR',X'000000005E010000EA211C150190010000EE020000C5290D1C01200300007E0400009223311401B00400000E060000AF3B9D2601400600009E070000A226491501D00700002E0900002931D51C0160090000BE0A000063216E1401F00A00004E0C0000BE2C0D1B014E0C0000E01500004E2C6B2000');
INSERT INTO "forecasts" VALUES(2,1,5.6,7.15,0.9795,0.9795,NULL,'',X'E01500003E1700003420551A0170170000CE180000811E261801001900005E1A0000D01D6C1801901A0000EE1B0000542BE61E01');
CREATE TABLE languages (code TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "languages" VALUES('fr');
CREATE TABLE passages (
  segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE, start REAL NOT NULL, end REAL NOT NULL,
  recording INTEGER NOT NULL, wordless INTEGER NOT NULL, damage REAL NOT NULL, rate REAL NOT NULL,
  PRIMARY KEY (segment, start, end)
) WITHOUT ROWID;
INSERT INTO "passages" VALUES(1,3.15,5.6,1,1,0.00862884521484375,0.00172576904296875);
INSERT INTO "passages" VALUES(2,5.6,7.15,1,0,1.40132904052734375e-02,2.80265808105468767347e-03);
CREATE TABLE queues (  -- a recording has one for its words and one for its pauses, and they learn apart
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, wordless INTEGER NOT NULL,
  factor REAL NOT NULL, urgency REAL, PRIMARY KEY (recording, wordless)
) WITHOUT ROWID;
INSERT INTO "queues" VALUES(1,1,1.0,0.00172576904296875);
INSERT INTO "queues" VALUES(1,0,0.981375801316923,2.75046082011239393858e-03);
CREATE TABLE recordings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  source BLOB, part TEXT,  -- the file, and which of its recordings
  size INTEGER, modified INTEGER, digest TEXT,  -- of that file; a size of -1 says that it now holds something else
  audio BLOB, language TEXT, gaps TEXT,
  seconds REAL, segments INTEGER NOT NULL DEFAULT 0, terms INTEGER NOT NULL DEFAULT 0,
  forecast_among INTEGER,  -- the archive's size in segments when this was last predicted; NULL if never
  indexability REAL, corrected INTEGER NOT NULL DEFAULT 0,
  predicted_damage REAL NOT NULL DEFAULT 0, profile TEXT NOT NULL DEFAULT '[]'
);
INSERT INTO "recordings" VALUES(1,'cours',X'2F696E74657276696577732F636F7572732E63746D','',346,1798801035766688759,'1943aa910104071873f8d4dd0feae8d38ab65786fd92040ba852b3997838b5ce',NULL,'fr','[]',7.15,2,5,2,0.9872,1,6.5235137939453125e-02,'[99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,99,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,98,98,98,98,98,98,98,98,98,98,98,98,98,98]');
CREATE TABLE segments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  version INTEGER NOT NULL DEFAULT 0, start REAL NOT NULL, end REAL NOT NULL, speaker TEXT, language TEXT NOT NULL,
  checked TEXT NOT NULL DEFAULT '[]',
  tokens TEXT NOT NULL, terms TEXT NOT NULL,  -- what the search index is built from
  words TEXT,  -- NULL until it is corrected
  original TEXT NOT NULL
);
INSERT INTO "segments" VALUES(1,1,1,0.0,3.15,NULL,'fr','[[0.0,3.15]]','les enfants de kerhuon ont mesure la riviere','fr:enfant fr:kerhuon fr:mesure fr:riviere','[["Les",0.0,0.35,1.0],["enfants",0.4,0.75,1.0],["de",0.8,1.15,1.0],["Kerhuon",1.2,1.55,1.0],["ont",1.6,1.95,1.0],["mesuré",2.0,2.35,1.0],["la",2.4,2.75,1.0],["rivière",2.8,3.15,1.0]]','[["Les",0.0,0.35,0.98],["enfants",0.4,0.75,0.98],["de",0.8,1.15,0.98],["Quéron",1.2,1.55,0.2,true,[]],["ont",1.6,1.95,0.98],["mesuré",2.0,2.35,0.98],["la",2.4,2.75,0.98],["rivière",2.8,3.15,0.98]]');
INSERT INTO "segments" VALUES(2,1,0,5.6,7.15,NULL,'fr','[]','nous avons une question','fr:question',NULL,'[["Nous",5.6,5.95,0.98],["avons",6.0,6.35,0.98],["une",6.4,6.75,0.98],["question",6.8,7.15,0.98]]');
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE terms (term TEXT PRIMARY KEY, holding INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "terms" VALUES('fr:enfant',1);
INSERT INTO "terms" VALUES('fr:mesure',1);
INSERT INTO "terms" VALUES('fr:queron',1);
INSERT INTO "terms" VALUES('fr:question',1);
INSERT INTO "terms" VALUES('fr:riviere',1);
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
INSERT INTO "sqlite_sequence" VALUES('segments',2);
INSERT INTO "sqlite_sequence" VALUES('changes',3);
INSERT INTO "sqlite_sequence" VALUES('corrections',1);
COMMIT;
