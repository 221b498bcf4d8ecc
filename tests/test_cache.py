import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from earmark import EarmarkError
from earmark.recognizer.cache import cached_folder
from earmark.recognizer.prepare import prepared_model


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
    with pytest.raises(EarmarkError, match=r"has no tokenizer\.json"):
        prepared_model(tmp_path)
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(EarmarkError, match="not a whole copy"):
        prepared_model(tmp_path)
    assert not [path for path in cache.glob("parakeet*") if path.is_dir()]


def test_first_use_offline_says_what_it_needs(run, examples, tmp_path):
    done = run("transcribe", examples / "talk.mp3", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert done.returncode == 1
    assert "2.5 GB" in done.stderr
    assert "--model" in done.stderr
