-- A study as format 1 wrote it, with one scripted participant. Never edit it: every later release must open it.
PRAGMA application_id = 1700885107;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE design (json TEXT NOT NULL, token TEXT NOT NULL);
INSERT INTO "design" VALUES('{"title":"Lire","language":"fr","consent":null,"minutes":15.0,"modalities":["raw","oracle"],"texts":[{"name":"A","showings":[{"pieces":[{"parts":["","nous",""],"kind":"plain","time":0.36,"rewrite":true},{"parts":["","perdant",""],"kind":"plain","time":0.76,"rewrite":true},{"parts":["","un",""],"kind":"plain","time":1.16,"rewrite":true},{"parts":["","sommet",""],"kind":"plain","time":1.56,"rewrite":true}],"marks":"none","scrolling":false},{"pieces":[{"parts":["","nous",""],"kind":"plain","time":0.36,"rewrite":true},{"parts":["","perdant",""],"kind":"marked","time":0.76,"rewrite":true},{"parts":["","un",""],"kind":"plain","time":1.16,"rewrite":true},{"parts":["","sommet",""],"kind":"plain","time":1.56,"rewrite":true}],"marks":"underline","scrolling":false}],"questions":[{"ask":"Où ?","answer":"Kerhuon","choices":[]},{"ask":"Quand ?","answer":"hier","choices":["hier","demain"]}],"said":"nous perdons un sommet","heard":"nous perdant un sommet"},{"name":"B","showings":[{"pieces":[{"parts":["","nous",""],"kind":"plain","time":0.36,"rewrite":true},{"parts":["","perdant",""],"kind":"plain","time":0.76,"rewrite":true},{"parts":["","un",""],"kind":"plain","time":1.16,"rewrite":true},{"parts":["","sommet",""],"kind":"plain","time":1.56,"rewrite":true}],"marks":"none","scrolling":false},{"pieces":[{"parts":["","nous",""],"kind":"plain","time":0.36,"rewrite":true},{"parts":["","perdant",""],"kind":"marked","time":0.76,"rewrite":true},{"parts":["","un",""],"kind":"plain","time":1.16,"rewrite":true},{"parts":["","sommet",""],"kind":"plain","time":1.56,"rewrite":true}],"marks":"underline","scrolling":false}],"questions":[{"ask":"Où ?","answer":"Kerhuon","choices":[]},{"ask":"Quand ?","answer":"hier","choices":["hier","demain"]}],"said":"nous perdons un sommet","heard":"nous perdant un sommet"}]}','token');
CREATE TABLE participants (
  id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, row INTEGER NOT NULL, hearing TEXT NOT NULL,
  joined REAL NOT NULL
);
INSERT INTO "participants" VALUES(1,'key',0,'deaf',1.79880355018267154695e+09);
CREATE TABLE readings (
  participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE, text INTEGER NOT NULL,
  started REAL NOT NULL, ended REAL, revision INTEGER NOT NULL DEFAULT 0,
  rewritten TEXT NOT NULL DEFAULT '', answers TEXT NOT NULL DEFAULT '[]', helpful INTEGER, difficult INTEGER,
  PRIMARY KEY (participant, text)
);
INSERT INTO "readings" VALUES(1,0,1.79880355018382287026e+09,1.79880355018487787244e+09,1,'nous perdons','["Kerhuon", "hier"]',4,2);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('participants',1);
COMMIT;
