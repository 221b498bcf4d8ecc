-- An archive as format 2 wrote it. Never edit it: every later release must open it.
PRAGMA application_id = 1700885101;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE changes (  -- what the search index has to catch up with
  serial INTEGER PRIMARY KEY AUTOINCREMENT, nonce INTEGER NOT NULL DEFAULT (random()),
  recording INTEGER NOT NULL, segment INTEGER,
  erases INTEGER NOT NULL DEFAULT 0  -- whether text was deleted, which must then leave the index's files too
);
INSERT INTO "changes" VALUES(1,-1695388286297481891,1,NULL,0);
INSERT INTO "changes" VALUES(2,-883557723801477206,1,NULL,0);
INSERT INTO "changes" VALUES(3,1776955920172881414,2,NULL,0);
INSERT INTO "changes" VALUES(4,-2789483707517590072,1,NULL,0);
INSERT INTO "changes" VALUES(5,4698731303558820960,2,NULL,0);
INSERT INTO "changes" VALUES(6,440024305468557438,1,1,0);
INSERT INTO "changes" VALUES(7,-6718217849090928397,1,2,0);
INSERT INTO "changes" VALUES(8,-7236026984283281621,2,5,0);
CREATE TABLE corrections (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, seconds REAL NOT NULL, undone INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "corrections" VALUES(1,'2027-01-02T08:55:36+00:00',0.0,0);
INSERT INTO "corrections" VALUES(2,'2027-01-02T08:55:36+00:00',0.0,0);
INSERT INTO "corrections" VALUES(3,'2027-01-02T08:55:36+00:00',0.0,0);
CREATE TABLE edits (
  correction INTEGER NOT NULL REFERENCES corrections, segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
  version INTEGER NOT NULL,  -- the version of the segment that this edit made
  start REAL NOT NULL, end REAL NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, gain REAL NOT NULL,
  words_before TEXT, checked_before TEXT NOT NULL
);
INSERT INTO "edits" VALUES(1,1,1,0.0,5.28,'Vous êtes né au moulin de Quéron. Ouais. Et la rivière passait','Vous êtes né au moulin de Kerhuon. Ouais. Et la rivière passait',6.172084808349609375e-02,NULL,'[]');
INSERT INTO "edits" VALUES(2,2,1,6.12,8.6,'ferme. Oui. La grande crue','ferme. Oui. La grande crue',2.97758002246310349639e-03,NULL,'[]');
INSERT INTO "edits" VALUES(3,5,1,3.0,5.0,'by the river','by the stream',0.0755615234375,NULL,'[]');
CREATE TABLE forecasts (
  segment INTEGER PRIMARY KEY REFERENCES segments ON DELETE CASCADE, recording INTEGER NOT NULL,
  start REAL NOT NULL, end REAL NOT NULL, predicted REAL NOT NULL, indexability REAL NOT NULL,
  lesson TEXT,  -- once it is checked: the errors expected and found, among its words and in its pauses
  sounds TEXT NOT NULL, slots BLOB NOT NULL  -- the sound keys, and the prediction for each word and pause
);
INSERT INTO "forecasts" VALUES(1,1,0.0,5.28,0.9598,1.0,'[1.275604248046875,0.0,1,0]','KR KRF NLTKR TKR TKRF',X'0000000068010000071DD8110190010000F8020000261DA4110120030000880400008C2ACC1501B004000018060000E12036130140060000A8070000D92E5E1901D0070000380900008620A6130160090000C80A0000A53B902901F40B00005C0D00000029391D01880E0000F00F00004C1F0214011810000080110000811EE61301A811000010130000A428AC160138130000A0140000BC29CB1801');
INSERT INTO "forecasts" VALUES(2,1,5.32,13.92,0.984,0.9849,'[0.06914520263671875,0.0,0,0]','KR KRL KRLKRT PTKR TKR TKRL',X'C8140000301600007A24C9130158160000C0170000631D091001E81700005019000064276C14017C1A0000E41B00001724731201101D0000781E0000F61C7B0D01A01E000008200000761EE20E013020000098210000BB22AD0E01C021000028230000F81D6C100150230000B82400004D29861201E024000048260000761E97100170260000D82700003829C014010028000068290000C71FC10E0190290000F82A00008C3BA92901242C00008C2D00006320651001B42D00001C2F0000FC20511101442F0000AC3000001424DD0E01D43000003C3200002A1EB30D0164320000CC3300008129811601F8340000603600007C200F1301');
INSERT INTO "forecasts" VALUES(3,2,0.0,2.0,0.9614,0.9614,NULL,'LT LTNL NL TLT TLTNL',X'00000000670200000126DE190167020000CF0400007D32462201CF040000D0070000C633822101');
INSERT INTO "forecasts" VALUES(4,2,2.0,3.0,0.2559,0.2559,NULL,'',X'D0070000B80B0000482A102601');
INSERT INTO "forecasts" VALUES(5,2,3.0,5.0,0.7296,1.0,'[0.30059814453125,0.0,1,0]','PTRFR RFR TRFR',X'B80B0000860D00006A27482301860D0000ED0F00007A25642101ED0F0000881300000134812A01');
CREATE TABLE languages (code TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "languages" VALUES('en');
INSERT INTO "languages" VALUES('fr');
CREATE TABLE passages (
  segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE, start REAL NOT NULL, end REAL NOT NULL,
  recording INTEGER NOT NULL, wordless INTEGER NOT NULL, damage REAL NOT NULL, rate REAL NOT NULL,
  PRIMARY KEY (segment, start, end)
) WITHOUT ROWID;
INSERT INTO "passages" VALUES(2,5.32,6.08,1,0,1.44290924072265625e-03,2.88581848144531271684e-04);
INSERT INTO "passages" VALUES(2,8.64,13.92,1,0,5.20899295806884765625e-02,7.15521010723742852815e-03);
INSERT INTO "passages" VALUES(3,0.0,2.0,2,0,2.5875091552734375e-02,5.17501831054687465305e-03);
INSERT INTO "passages" VALUES(4,2.0,3.0,2,0,0.023681640625,0.004736328125);
CREATE TABLE queues (  -- a recording has one for its words and one for its pauses; urgency is the best priority
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, wordless INTEGER NOT NULL,
  factor REAL NOT NULL, urgency REAL, PRIMARY KEY (recording, wordless)
) WITHOUT ROWID;
INSERT INTO "queues" VALUES(1,1,1.0,NULL);
INSERT INTO "queues" VALUES(2,1,1.0,NULL);
INSERT INTO "queues" VALUES(2,0,1.04571075253804579574e+00,5.41157229192013901342e-03);
INSERT INTO "queues" VALUES(1,0,9.78907633199040838611e-01,7.00428979111764656723e-03);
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
  outdated INTEGER NOT NULL DEFAULT 0  -- whether the next `add` must read the file again, changed or not
);
INSERT INTO "recordings" VALUES(1,'talk',X'2F696E74657276696577732F74616C6B2E6A736F6E','',3040,1798880135785528274,'e804c2ac517db86b3a070a8e19d1a43b96586ccba53bdae94eca74b45468ab36',NULL,'fr','[]',13.92,2,15,5,0.9925,2,1.18282556533813476562e-01,'[100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98,98]','earmark/boosted','[]',0);
INSERT INTO "recordings" VALUES(2,'call',X'2F696E74657276696577732F63616C6C2E73746D','',78,1798880135785587052,'30425c6868448c6e02557244a28af0e90fc17781afa1e0d5cc56b0c06918a836',NULL,'en','[]',5.0,3,3,5,0.7391,1,1.25118255615234375e-01,'[96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,96,26,26,26,26,26,26,26,26,26,26,26,26,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100]','stm','[]',0);
CREATE TABLE segments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  version INTEGER NOT NULL DEFAULT 0, start REAL NOT NULL, end REAL NOT NULL, speaker TEXT, language TEXT NOT NULL,
  checked TEXT NOT NULL DEFAULT '[]',
  tokens TEXT NOT NULL, terms TEXT NOT NULL,  -- what the search index is built from
  words TEXT,  -- NULL until it is corrected
  original TEXT NOT NULL,
  written TEXT NOT NULL DEFAULT ''  -- for the index too: the tokens as they are written
);
INSERT INTO "segments" VALUES(1,1,1,0.0,5.28,NULL,'fr','[[0.0,5.28]]','vous etes ne au moulin de kerhuon ouais et la riviere passait','fr:naitre fr:moulin fr:kerhuon fr:riviere fr:passer','[["Vous",0.0,0.36,1.0],["êtes",0.4,0.76,1.0],["né",0.8,1.16,1.0],["au",1.2,1.56,1.0],["moulin",1.6,1.96,1.0],["de",2.0,2.36,1.0],["Kerhuon.",2.4,2.76,1.0],["Ouais.",3.06,3.42,1.0],["Et",3.72,4.08,1.0],["la",4.12,4.48,1.0],["rivière",4.52,4.88,1.0],["passait",4.92,5.28,1.0]]','[["Vous",0.0,0.36,0.99],["êtes",0.4,0.76,0.99],["né",0.8,1.16,0.99],["au",1.2,1.56,0.99],["moulin",1.6,1.96,0.99],["de",2.0,2.36,0.99],["Quéron.",2.4,2.76,0.2,true,[]],["Ouais.",3.06,3.42,0.99],["Et",3.72,4.08,0.99],["la",4.12,4.48,0.99],["rivière",4.52,4.88,0.99],["passait",4.92,5.28,0.99]]','vous etes ne au moulin de kerhuon ouais et la riviere passait');
INSERT INTO "segments" VALUES(2,1,1,5.32,13.92,NULL,'fr','[[6.12,8.6]]','devant la ferme oui la grande crue a emporte le pont de queron la grande crue de janvier voila','fr:devant fr:ferme fr:grand fr:crue fr:emporter fr:pont fr:queron fr:grand fr:crue fr:janvier','[["devant",5.32,5.68,0.99],["la",5.72,6.08,0.99],["ferme.",6.12,6.48,1.0],["Oui.",6.78,7.14,1.0],["La",7.44,7.8,1.0],["grande",7.84,8.2,1.0],["crue",8.24,8.6,1.0],["a",8.64,9.0,0.99],["emporté",9.04,9.4,0.99],["le",9.44,9.8,0.99],["pont",9.84,10.2,0.99],["de",10.24,10.6,0.99],["Quéron.",10.64,11.0,0.2,true,[]],["La",11.3,11.66,0.99],["grande",11.7,12.06,0.99],["crue",12.1,12.46,0.99],["de",12.5,12.86,0.99],["janvier.",12.9,13.26,0.99],["Voilà.",13.56,13.92,0.99]]','[["devant",5.32,5.68,0.99],["la",5.72,6.08,0.99],["ferme.",6.12,6.48,0.99],["Oui.",6.78,7.14,0.99],["La",7.44,7.8,0.99],["grande",7.84,8.2,0.99],["crue",8.24,8.6,0.99],["a",8.64,9.0,0.99],["emporté",9.04,9.4,0.99],["le",9.44,9.8,0.99],["pont",9.84,10.2,0.99],["de",10.24,10.6,0.99],["Quéron.",10.64,11.0,0.2,true,[]],["La",11.3,11.66,0.99],["grande",11.7,12.06,0.99],["crue",12.1,12.46,0.99],["de",12.5,12.86,0.99],["janvier.",12.9,13.26,0.99],["Voilà.",13.56,13.92,0.99]]','devant la ferme oui la grande crue a emporte le pont de queron la grande crue de janvier voila');
INSERT INTO "segments" VALUES(3,2,0,0.0,2.0,'Anne','en','[]','the old mill','en:old en:mill',NULL,'[["the",0.0,0.615,null],["old",0.615,1.231,null],["mill",1.231,2.0,null]]','the old mill');
INSERT INTO "segments" VALUES(4,2,0,2.0,3.0,'Léo','en','[]','yes','',NULL,'[["yes",2.0,3.0,null]]','yes');
INSERT INTO "segments" VALUES(5,2,1,3.0,5.0,'Anne','en','[[3.0,5.0]]','by the stream','en:stream','[["by",3.0,3.462,1.0],["the",3.462,4.077,1.0],["stream",4.077,5.0,1.0]]','[["by",3.0,3.462,null],["the",3.462,4.077,null],["river",4.077,5.0,null]]','by the stream');
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE terms (term TEXT PRIMARY KEY, holding INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "terms" VALUES('en:mill',1);
INSERT INTO "terms" VALUES('en:old',1);
INSERT INTO "terms" VALUES('en:river',1);
INSERT INTO "terms" VALUES('fr:crue',1);
INSERT INTO "terms" VALUES('fr:devant',1);
INSERT INTO "terms" VALUES('fr:emporter',1);
INSERT INTO "terms" VALUES('fr:ferme',1);
INSERT INTO "terms" VALUES('fr:grand',1);
INSERT INTO "terms" VALUES('fr:janvier',1);
INSERT INTO "terms" VALUES('fr:moulin',1);
INSERT INTO "terms" VALUES('fr:naitre',1);
INSERT INTO "terms" VALUES('fr:passer',1);
INSERT INTO "terms" VALUES('fr:pont',1);
INSERT INTO "terms" VALUES('fr:queron',2);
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
INSERT INTO "sqlite_sequence" VALUES('recordings',2);
INSERT INTO "sqlite_sequence" VALUES('segments',5);
INSERT INTO "sqlite_sequence" VALUES('changes',8);
INSERT INTO "sqlite_sequence" VALUES('corrections',3);
COMMIT;
