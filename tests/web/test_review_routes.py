"""The review server's routes for changes, downloads, uploads and jobs, as a page uses them."""

import json
import resource
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from email.message import Message
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from helpers import ctm, file_names, served, srt, until
from interviews import INTERVIEW, as_json, conversation

from earmark import Archive
from earmark.formats.write import OUTPUT_FORMATS
from earmark.web.review import review_site
from earmark.web.server import Address, serving

TALK = ctm("talk", "the river rose over the old stone bridge").encode()


class Client:
    def __init__(self, link):
        self.port, self.token = urlsplit(link).port, urlsplit(link).fragment

    def send(self, method, path, body=None, **query):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            headers = {"Content-Type": "application/json"} if isinstance(body, str) else {}
            connection.request(method, f"/api/{path}?{urlencode(query | {'token': self.token})}", body, headers)
            self.last = connection.getresponse()
            content = self.last.read()
        return content if path in ("download", "audio") and self.last.status < 300 else json.loads(content)

    def get(self, path, **query):
        return self.send("GET", path, **query)

    def post(self, path, **body):
        return self.send("POST", path, json.dumps(body))

    def upload(self, name, content):
        return self.send("POST", "upload", content, name=name)

    def submit(self, *files, **options):
        return self.post("jobs", uploads=[self.upload(*file)["upload"] for file in files], **options)

    def wait(self, ready=lambda jobs: all(job["state"] in ("done", "failed") for job in jobs)):
        return until(lambda: ready(jobs := self.get("jobs")["jobs"]) and [jobs])[0]


@contextmanager
def client_of(archive):
    site = review_site(Address("127.0.0.1", 0), archive)
    with serving(site.app, site.address):
        yield Client(site.link)


@pytest.fixture
def client(archive):
    with client_of(archive) as made:
        yield made


def stored(archive):
    return [name for name in file_names(archive.store.folder.path) if not name.endswith(".lock")]


def test_a_save_that_is_sent_twice_is_made_once(archive, client, save):
    archive.add(save("ferme.json", as_json(conversation(INTERVIEW))))
    edit = {
        "recording": "ferme",
        "segment": 1,
        "version": 0,
        "start": 0,
        "end": 0.4,
        "text": "Vous",
        "replacement": "Tu",
    }
    for path, body in (
        ("correct", {"edits": [edit], "seconds": 2, "vouch": "changes"}),
        ("replace", {"find": "Quéron", "replacement": "Couëron", "count": 2, "skip": ["1:6"]}),
        ("speakers/reassign", {"recording": "ferme", "passages": [{"segment": 1, "start": 0, "end": 1}], "speaker": "Z"}),
        ("speakers/rename", {"recording": "ferme", "names": {"Léo": "Roux"}}),
        ("speakers/merge", {"recording": "ferme", "speaker": "Anne", "into": "Roux"}),
    ):  # fmt: skip
        assert client.post(path, id=path, **body)["correction"] == client.post(path, id=path, **body)["correction"]
    assert len(archive.history()) == 5 and archive.transcript("ferme").text.count("Couëron") == 1
    assert client.get("recording", name="ferme")["speakers"] == ["Roux", "Z"]
    assert [client.post("undo", correction=5)["already"] for _ in range(2)] == [False, True]
    refused = client.post("correct", id="other", edits=[edit])
    assert (client.last.status, refused["code"], refused["facts"]["text"]) == (409, "passage-changed", "Tu")
    assert client.post("undo", correction=1)["facts"] | {"time": 0} == {
        "correction": 1,
        "later": 2,
        "recording": "ferme",
        "time": 0,
        "before": "Quéron.",
        "after": "Couëron.",
    }
    assert client.get("replacements", find="crue", replacement="eau")["count"] == 2
    assert client.post("replace", find="crue", replacement="eau", count=3)["code"] == "matches-changed"
    assert client.post("remove", recording="ferme")["facts"] == {"recording": "ferme", "corrections": 4}
    client.post("remove", recording="ferme", force=True)
    assert client.post("remove", recording="ferme")["code"] == "no-recording" and client.last.status == 404


def test_every_format_downloads_under_the_recordings_name(archive, client, save):
    name = "Été; l'an 100% 北"
    archive.add(save(f"{name}.json", as_json(conversation(INTERVIEW))))
    assert [row["name"] for row in client.get("about")["formats"]] == list(OUTPUT_FORMATS)
    for kind, row in OUTPUT_FORMATS.items():
        assert client.get("download", name=name, format=kind) == archive.export(name, kind)
        (header := Message())["Content-Disposition"] = client.last.getheader("Content-Disposition")
        plain, exact = (value for _, value in header.get_params(header="Content-Disposition")[1:])
        assert plain.isascii() and exact[2].encode("latin-1").decode() == name + row.ending
    assert b"[00:00:00]" in client.get("download", name=name, format="text", times=True)


def test_audio_that_cannot_play_says_why(archive, client, save):
    archive.add([save("a.ctm", TALK), save("b.ctm", TALK), audio := save("b.mp3", b"not sound")])
    assert [client.get("audio", name=name)["code"] for name in "ab"] == ["no-audio", "not-audio"]
    audio.unlink()
    assert client.get("audio", name="b")["code"] == "audio-missing"


def test_uploads_become_recordings_that_move_with_the_archive_and_leave_with_it(tmp_path, examples, save):
    sound, text = (examples / "talk.mp3").read_bytes(), srt((0, 3, "The river rose.")).encode()
    with Archive(path := tmp_path / "old" / "a", create=True) as archive, client_of(archive) as client:
        path.chmod(0o640)
        archive.add(own := save("talk.ctm", TALK))
        ids = [client.upload(*file)["upload"] for file in (("audio/talk.mp3", sound), ("text/talk.srt", text))]
        assert len([client.post("jobs", id="drop", uploads=ids) for _ in range(2)][1]["jobs"]) == 1
        assert [(job["state"], job["recordings"]) for job in client.wait()] == [("done", ["talk-2"])]
        files = [p for p in archive.store.folder.path.rglob("*") if p.suffix != ".lock"]
        assert {file.stat().st_mode & 0o777 for file in files} == {0o640, 0o750}
    (tmp_path / "old").rename(tmp_path / "new")
    for ending in ("", "-files"):
        shutil.move(tmp_path / "new" / f"a{ending}", tmp_path / "new" / f"b{ending}")
    with Archive(tmp_path / "new" / "b") as archive, client_of(archive) as client:
        assert client.get("audio", name="talk-2")[:4] == b"RIFF" and client.get("recording", name="talk-2")["uploaded"]
        assert {result.state for result in archive.add(archive.recordings()[1].source)} == {"unchanged"}
        archive.remove("talk", "talk-2")
        assert not stored(archive) and not client.get("jobs")["jobs"] and own.exists()


def test_an_upload_stays_in_the_folder_whatever_its_name(archive, client, tmp_path):
    names = ["../../a.srt", f"{tmp_path}/b.srt", "..\\..\\c.srt", "..", "", ".job.json", "nul.srt", "é" * 300 + ".srt", "d\0\n.srt"]  # fmt: skip
    before = set(tmp_path.iterdir()) | {archive.store.folder.path}
    answers = [client.upload(name, b"x") for name in names]
    assert [answer["name"] for answer in answers] == [
        *(
            "a.srt",
            "b.srt",
            "c.srt",
            "recording",
            "recording",
            "recording.job.json",
            "_nul.srt",
            "é" * 100 + ".srt",
            "d.srt",
        )
    ]
    assert len(stored(archive)) == len(names) and set(tmp_path.iterdir()) == before
    for answer in answers:
        client.post("upload/discard", upload=answer["upload"])
    assert client.upload("a.mp3", b"")["code"] == "empty-file" and not stored(archive)


def test_half_an_upload_leaves_nothing(archive, client):
    with socket.create_connection(("127.0.0.1", client.port)) as connection:
        head = f"POST /api/upload?name=a.mp3&token={client.token} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 900000"
        connection.sendall(f"{head}\r\n\r\n".encode() + bytes(400_000))
        until(lambda: stored(archive))
    until(lambda: not stored(archive))


def test_a_full_disk_leaves_nothing(archive):
    with served("review", archive.store.path) as server:
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (500_000,) * 2)
        client = Client(server.link)
        assert client.upload("a.mp3", bytes(9_000_000))["code"] == "disk-full" and client.last.status == 507
        assert not stored(archive)


def test_files_are_grouped_by_recording_and_failures_say_why(archive, client):
    ids = [client.upload(*file)["upload"] for file in [("1998/a.mp3", b"no"), ("2004/a.srt", b"1\nno"), ("b.txt", b"Hi.")]]  # fmt: skip
    refused = client.post("jobs", uploads=ids, vocabulary="Siobhán = shivawn\n" + "x" * 200 + " = y")
    assert (refused["code"], refused["facts"]) == ("bad-vocabulary", {"name": None}) and len(stored(archive)) == 3
    client.post("jobs", uploads=[*ids, client.upload("c.docx", bytes(99))["upload"]])
    jobs = client.wait()
    assert [job["failure"]["code"] for job in jobs] == ["not-audio", "bad-transcript", "needs-audio", "bad-transcript"]
    assert all(job["failure"]["facts"] == {"name": job["files"][0]} for job in jobs)
    assert all(job["failure"]["error"].startswith(job["files"][0]) for job in jobs)
    (archive.store.folder.path / jobs[1]["id"] / "a.srt").write_text(srt((0, 2, "Mended.")))
    client.post("jobs/retry", job=jobs[1]["id"])
    assert client.wait()[1]["recordings"] == ["a"]
    for job in jobs:
        client.post("jobs/dismiss", job=job["id"])
    assert stored(archive) == ["a.srt"] and not client.get("jobs")["jobs"]


def test_a_job_is_cancelled_from_another_server_and_no_job_runs_twice(archive, client):
    with Archive(archive.store.path) as second, client_of(second) as other:
        with Archive(archive.store.path) as holder, holder.store.writing():  # No job can end while this lasts.
            client.submit(*((f"{name}.ctm", TALK) for name in "abc"))
            other.submit(("d.ctm", TALK.replace(b"rose", b"fell")))
            jobs = other.wait(lambda jobs: jobs[0]["state"] == "running")
            assert [job["state"] for job in jobs] == ["running", "waiting", "waiting", "waiting"]
            other.post("jobs/cancel", job=jobs[1]["id"])
            assert len(other.post("jobs/cancel", job=jobs[0]["id"])["jobs"]) == 2
        assert [job["recordings"] for job in client.wait()] == [["c"], ["d"]]
    assert [recording.name for recording in archive.recordings()] == ["c", "d"] and "a.ctm" not in stored(archive)


@pytest.mark.model
def test_a_killed_server_resumes_its_jobs_as_they_were_asked_for(archive, examples):
    sound, typed = (examples / "talk.mp3").read_bytes(), (examples / "talk.txt").read_text()
    with served("review", archive.store.path) as server:
        client = Client(server.link)
        client.upload("left.mp3", b"never queued")
        names = [client.upload("names.txt", b"Achterberg")["upload"]]
        client.submit(("talk.mp3", sound), language="en", vocabulary="Siobhán = shivon", vocabulary_uploads=names)
        client.submit(("tape.mp3", sound), ("what she said.txt", typed.encode()))
        client.wait(lambda jobs: jobs[0]["state"] == "running")
        server.kill()
    with served("review", archive.store.path) as server:
        jobs = Client(server.link).wait()
    assert [(job["state"], job["recordings"]) for job in jobs] == [("done", ["talk"]), ("done", ["tape"])]
    assert "Siobhán Achterberg" in archive.transcript("talk").text and archive.transcript("tape").text == typed.strip()
    assert all(recording.audible for recording in archive.recordings()) and "left.mp3" not in stored(archive)


def told(job):
    return [(said["code"], said["facts"]) for said in filter(None, [job["failure"], *job["warnings"]])]


def test_the_same_audio_is_added_again_only_with_something_new(archive, client, examples):
    sound, text = (examples / "talk.mp3").read_bytes(), srt((0, 3, "The river rose.")).encode()
    client.submit(("talk.mp3", sound), ("talk.srt", text), vocabulary="Siobhán")
    client.post("jobs/dismiss", job=client.wait()[0]["id"])
    client.submit(("copy.mp3", sound), vocabulary="Siobhán")
    client.submit(("talk.mp3", sound), ("talk.srt", text))
    client.submit(("other.mp3", sound), ("other.srt", text.replace(b"rose", b"fell")))
    assert [(job["state"], job["recordings"], told(job)) for job in client.wait()] == [
        ("done", ["talk"], [("already-added", {"name": "copy.mp3", "recording": "talk"})]),
        ("done", ["talk"], [("already-added", {"name": "talk.mp3", "recording": "talk"})]),
        ("done", ["other"], [("same-audio", {"name": "other.mp3", "recording": "talk"})]),
    ]
    until(lambda: [name for name in stored(archive) if name.endswith("mp3")] == ["other.mp3", "talk.mp3"])
    assert [recording.name for recording in archive.recordings()] == ["other", "talk"]
    client.post("rename", recording="talk", name="Roux")
    assert [job["recordings"] for job in client.wait()] == [["Roux"], ["Roux"], ["other"]]


@pytest.mark.model
def test_an_upload_of_audio_that_was_added_from_a_folder_is_that_recording(archive, client, examples, save):
    archive.add(own := save("talk.mp3", sound := (examples / "talk.mp3").read_bytes()))
    archive.correct(entry := archive.segment(1), f"Indeed {entry.text}")
    client.submit(("copy.mp3", sound))
    client.submit(("same.mp3", sound), vocabulary="Poconos")  # which is not said, so the text stays the same
    client.submit(("again.mp3", sound), language="de")
    assert [told(job)[0][0] for job in client.wait()] == ["already-added", "heard-again", "heard-again"]
    until(lambda: [name for name in stored(archive) if name.endswith("mp3")] == ["copy.mp3"])
    own.unlink()
    assert [(r.name, r.audible) for r in archive.recordings()] == [("talk", True)] and archive.search("Indeed")


@pytest.mark.model
def test_a_text_that_is_not_taken_as_it_was_sent_says_why(archive, client, examples):
    sound, typed = (examples / "talk.mp3").read_bytes(), (examples / "talk.txt").read_text(encoding="utf-8")
    client.submit(("empty.mp3", sound), ("empty.srt", b"\n"))
    client.submit(("part.mp3", sound + b"\0"), ("part.txt", " ".join(typed.split()[:13]).encode()))
    client.wait()
    client.submit(("part.txt", f"Guide: {typed}".encode()))
    empty, part, whole = map(dict, map(told, client.wait()))
    assert empty == {"empty-text": {"name": "empty.srt", "audio": "empty.mp3"}}
    assert 25 < part["partial-text"]["percent"] < 50
    assert whole["text-replaced"] == {"name": "part.txt", "recording": "part"}
    assert "mountains" in archive.transcript("empty").text and archive.transcript("part").text == typed.strip()


def test_recordings_of_one_name_are_told_apart_by_their_folders(archive, save):
    def queued(*names):
        ids = []
        for name in names:
            with archive.jobs.receiving(name) as (upload, write):
                write(b"x")
            ids.append(upload)
        before = archive.jobs.all()
        archive.jobs.submit(ids)
        return [name for job in archive.jobs.all() if job not in before for name in job.files]

    archive.add(save("talk.ctm", TALK))
    assert queued("T/Dupont/1998/A.mp3", "T/Martin/1998/audio/A.mp3", "T/Martin/1998/A.docx", "T/Roy/B.mp3") == [
        *("B.mp3", "Dupont - A.mp3", "Martin - A.mp3", "Martin - A.docx")
    ]
    assert queued("T/Lee/B.mp3", "T/Lee/talk.mp3", "T/Kim/talk.srt") == ["Lee - B.mp3", "Lee - talk.mp3", "talk.srt"]


def test_an_archive_keeps_its_own_identity_when_it_moves(tmp_path):
    def identity(path):
        with Archive(path, create=True) as archive, client_of(archive) as client:
            archive.predict()
            return client.get("about")["identity"]

    first = identity(tmp_path / "a")
    assert first and identity((tmp_path / "a").rename(tmp_path / "b")) == first != identity(tmp_path / "a")


def test_an_unsupported_language_is_not_offered(client):
    assert {"el", "en", "fr"} & set(client.get("about")["languages"]) == {"en", "fr"}


@pytest.mark.model
def test_a_dropped_text_never_changes_a_recording_in_silence(archive, client, examples):
    def drop(*files):
        client.submit(*files)
        return told(client.wait()[-1])

    notes, names = ("talk.txt", b"Return the recorder by Friday."), {"name": "talk.txt", "audio": "talk.mp3"}
    assert drop(("talk.mp3", (examples / "talk.mp3").read_bytes()), notes) == [("wrong-text", names)]
    assert drop(notes) == [("wrong-text", names)]
    assert drop(("talk.srt", archive.export("talk", "srt"))) == [("own-text", names | {"name": "talk.srt"})]
    made = archive.replace(archive.replacements("river", "stream"))
    exports = {"talk.docx": archive.export("talk", "docx"), "talk.srt": archive.export("talk", "srt")}
    archive.undo(made)
    before = archive.transcript("talk"), archive.history()
    for name, content in exports.items():
        assert drop((name, content)) == [("text-has-corrections", {"name": name, "recording": "talk"})]
    assert (archive.transcript("talk"), archive.history()) == before
    assert [job["state"] for job in client.wait()] == ["done", *["failed"] * 4] and len(archive.recordings()) == 1


def test_a_new_name_is_announced_and_leaves_nothing_if_unused(tmp_path, run):
    Archive(tmp_path / "town.earmark", create=True).close()
    run("archive", "search", "town.earmark", "mill")
    before = set(tmp_path.iterdir())
    command = [sys.executable, "-m", "earmark", "review", "twon.earmark", "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            first = server.stderr.readline()
            assert "new, empty archive" in first and "town.earmark" in first
            assert Client(first.split()[-1]).get("about")["new"]
        finally:
            server.send_signal(signal.SIGTERM)
        assert "was not kept" in server.stderr.read()
    assert run("review", "talk.mp3").returncode and run("review", "no/such/folder").returncode
    assert set(tmp_path.iterdir()) == before
