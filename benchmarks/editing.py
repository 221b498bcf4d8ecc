"""The review server on a large archive: speakers, find and replace, downloads, uploads, and work beside a running job.

    python benchmarks/editing.py FOLDER [HOURS]

The archive is made of copies of Earnings-21's transcripts, 100 hours by default, and is kept in FOLDER. Each run works
on a copy of it. The job transcribes the example talk, repeated to last an hour.
"""

import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from common import EARMARK, row
from scale import sampled_queries, spread_of, write_calls

from earmark import Archive

TALK = Path(__file__).parents[1] / "examples" / "talk.mp3"


class Client:
    def __init__(self, link):
        self.link = urlsplit(link)

    def send(self, path, body=None, **query):
        """Return the answer, and keep the time that it took in `seconds`."""
        began, headers = time.perf_counter(), {"Content-Type": "application/json"} if isinstance(body, dict) else {}
        with closing(HTTPConnection("127.0.0.1", self.link.port)) as connection:
            url = f"/api/{path}?{urlencode(query | {'token': self.link.fragment})}"
            connection.request("GET" if body is None else "POST", url, json.dumps(body) if headers else body, headers)
            content = (answer := connection.getresponse()).read()
        self.seconds = time.perf_counter() - began
        assert answer.status == 200, content
        return content if path == "download" else json.loads(content)

    def show(self, label):
        row(label, f"{self.seconds:.2f} s")


def working_copy(folder, hours):
    if not (kept := folder / f"{hours}h.earmark").exists():
        write_calls(folder / f"calls-{hours}", hours)
        with Archive(kept, create=True) as archive:
            archive.add(folder / f"calls-{hours}", "en")
    shutil.rmtree(work := folder / "editing", ignore_errors=True)
    shutil.copytree(f"{kept}-index", work / "a.earmark-index")
    return shutil.copy(kept, work / "a.earmark")


def speakers(client, name):
    lines = client.send("recording", name=name)["lines"]
    for speaker, own in (("A", lines[::2]), ("B", lines[1::2]), ("C", lines[:1])):
        passages = [{key: line[key] for key in ("segment", "start", "end")} for line in own]
        client.send("speakers/reassign", {"recording": name, "passages": passages, "speaker": speaker})
    client.show(f"Reassign a turn, in a recording of {lines[-1]['end'] / 60:.0f} minutes")
    client.send("speakers/rename", {"recording": name, "speaker": "A", "name": "Anne"})
    client.show("Rename a speaker")
    for kind in ("srt", "docx"):
        client.send("download", name=name, format=kind)
        client.show(f"Download it as {kind}")


def replacing(client):
    for find in ("monroe", "free cash flow", "quarter"):
        count = client.send("replacements", find=find, replacement="other")["count"]
        client.show(f"Preview {count:,} places")
        made = client.send("replace", {"find": find, "replacement": "other", "count": count})["correction"]
        client.show("Replace them")
        client.send("undo", {"correction": made["number"]})
        client.show("Undo that")


def reviewing(client, queries, label):
    searches, saves = [], []
    for query in queries:
        client.send("search", query=query)
        searches.append(client.seconds)
        item = client.send("queue")["items"][0]
        client.send("correct", {"edits": [item | {"replacement": f"{item['text']} indeed"}]})
        saves.append(client.seconds)
    row(f"Search, {label}", *spread_of(searches))
    row(f"Save, {label}", *spread_of(saves))


def start_job(client, sound):
    upload = client.send("upload", sound, name="talk.mp3")["upload"]
    client.send("jobs", {"uploads": [upload], "language": "en"})
    while not (job := client.send("jobs")["jobs"][-1])["progress"]:
        assert job["state"] != "failed", job
        time.sleep(0.2)
    return job["id"]


def main(folder, hours=100):
    archive, queries = working_copy(folder, int(hours)), sampled_queries(60)
    looped = ["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", TALK, "-t", "3600", "-c", "copy", "-f", "mp3", "-"]
    sound = subprocess.run(looped, capture_output=True, check=True).stdout
    with Archive(archive) as opened:
        longest = max(opened.recordings(), key=lambda recording: recording.seconds).name
    with subprocess.Popen([*EARMARK, "review", archive, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            client = Client(server.stderr.readline().split()[-1])
            speakers(client, longest)
            replacing(client)
            upload = client.send("upload", (bytes(1_000_000) for _ in range(500)), name="video.mp4")["upload"]
            client.show("Upload 500 MB")
            client.send("upload/discard", {"upload": upload})
            client.send("remove", {"recording": "0", "force": True})
            client.show("Remove a recording")
            row("Median, 95th percentile and worst")
            reviewing(client, queries[::2], "idle")
            job = start_job(client, sound)
            reviewing(client, queries[1::2], "while transcribing")
            assert client.send("jobs")["jobs"][-1]["state"] == "running"
            client.send("jobs/cancel", {"job": job})
            client.show("Cancel the job")
            start_job(client, sound)
        finally:
            began = time.perf_counter()
            server.send_signal(signal.SIGTERM)
    row("Stop the server while it transcribes", f"{time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
