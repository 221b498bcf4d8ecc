import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from earmark import EarmarkError
from earmark.recognizer.cache import cached_folder
from earmark.recognizer.prepare import REVISION, prepared_model


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def fill():
    def write(folder):
        write.calls += 1
        time.sleep(0.05)
        (folder / "weights").write_text("whole")

    write.calls = 0
    return write


def test_concurrent_first_runs_build_once(fill):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: (cached_folder("m", fill) / "weights").read_text(), range(4)))
    assert (found, fill.calls) == (["whole"] * 4, 1)


def test_a_run_killed_midway_leaves_nothing_that_counts(cache, fill):
    dying = "import os; from earmark.recognizer.cache import *; cached_folder('m', lambda f: ((f / 'half').touch(), os._exit(9)))"
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == 9
    assert not (cache / "m").exists()
    assert {path.name for path in cached_folder("m", fill).iterdir()} == {"weights", "contents.json"}


@pytest.mark.parametrize(("content", "builds"), [("whole", 1), ("wh", 2), ("whale", 2)])
def test_a_damaged_file_is_rebuilt_and_a_copied_one_is_not(fill, content, builds):
    weights = cached_folder("m", fill) / "weights"
    time.sleep(0.02)
    weights.write_text(content)
    assert ((cached_folder("m", fill) / "weights").read_text(), fill.calls) == ("whole", builds)


def test_an_unusable_cache_names_the_remedy(cache, fill):
    cache.write_text("a file")
    with pytest.raises(EarmarkError, match="EARMARK_CACHE"):
        cached_folder("m", fill)


def test_a_wrong_model_folder_is_named(tmp_path, cache):
    with pytest.raises(EarmarkError, match=r"absent: no such file.*EARMARK_MODEL"):
        prepared_model(tmp_path / "absent")
    with pytest.raises(EarmarkError, match=r"has no readable model\.safetensors or tokenizer\.json"):
        prepared_model(tmp_path)
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(EarmarkError, match="not a whole copy"):
        prepared_model(tmp_path)
    assert not [path for path in cache.glob("parakeet*") if path.is_dir()]


def test_copies_of_a_checkpoint_are_prepared_once(cache, save, monkeypatch):
    monkeypatch.setattr("earmark.recognizer.prepare.convert", lambda *_: None)
    folders = []
    for name, weights in (("a", "same"), ("b", "same"), ("c", "other")):
        save(f"{name}/tokenizer.json", "{}")
        folders.append(prepared_model(save(f"{name}/model.safetensors", weights).parent))
    assert folders[0] == folders[1] != folders[2]


def test_first_use_offline_says_what_it_needs(run, examples, tmp_path):
    done = run("transcribe", examples / "talk.mp3", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert done.returncode == 1
    assert "2.5 GB" in done.stderr
    assert "--model" in done.stderr


def test_a_download_that_is_cut_midway_says_so_and_leaves_no_model(run, examples, tmp_path):
    class CuttingHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            for name, value in (("ETag", '"abc"'), ("X-Repo-Commit", REVISION), ("Content-Length", "100000")):
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{" * 100)
            asked.append(self.path)

        def log_message(self, *_):
            pass

    asked = []
    with ThreadingHTTPServer(("127.0.0.1", 0), CuttingHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        places = {name: str(tmp_path / name) for name in ("EARMARK_CACHE", "HF_HOME", "HF_HUB_CACHE")}
        done = run(
            "transcribe",
            examples / "talk.mp3",
            HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
            NO_PROXY="127.0.0.1",
            EARMARK_MODEL="",
            **places,
        )
        hub.shutdown()
    assert asked and done.returncode == 1 and "check the connection" in done.stderr
    assert not [path for path in (tmp_path / "EARMARK_CACHE").glob("parakeet*") if path.is_dir()]
