"""Transcribing for an archive on a real local Dask cluster, and in several processes."""

import os
import signal
import socket
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from distributed import Client, LocalCluster

from earmark import Archive, EarmarkError
from earmark.confidence.estimator import load_estimator
from earmark.recognizer.lock import Lock

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def recordings(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("recordings")
    for number in range(6):
        sound = (examples / ("talk.mp3", "cours.mp3")[number % 2]).read_bytes()
        tag = f"TAG{number}".encode().ljust(128, b"\0")  # identical files would make one recording
        (folder / f"{number}.mp3").write_bytes(sound + tag)
    (folder / "3 bad.wav").write_bytes(b"\1" * 99)
    return folder


def added(path, recordings, **options):
    with Archive(path, create=True) as archive:
        results = archive.add(recordings, **options)
        return results, {r.name: archive.transcript(r.name) for r in archive.recordings()}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A lock that takes French for Maltese and steers nothing, and an estimator that doubts every word."""
    folder, lock, estimator = tmp_path_factory.mktemp("own"), Lock.load(), load_estimator()
    swapped = tuple({"fr": "mt", "mt": "fr"}.get(code, code) for code in lock.languages)
    replace(lock, languages=swapped, directions=0 * lock.directions).save(folder / "lock.npz")
    output = np.append(-40, estimator.probe.output[1:])
    replace(estimator, probe=replace(estimator.probe, output=output)).save(folder / "confidence.npz")
    return {"lock": folder / "lock.npz", "estimator": folder / "confidence.npz"}


@pytest.fixture(scope="module")
def local(tmp_path_factory, recordings, own):
    return added(tmp_path_factory.mktemp("local") / "a", recordings, **own)


def test_an_archive_transcribes_with_the_users_lock_and_estimator(local):
    assert {transcript.language for transcript in local[1].values()} == {"en", "mt"}
    assert all(word.doubtful for transcript in local[1].values() for word in transcript.words)
    assert local[1]["0"].origin == "earmark/boosted+custom"


@pytest.mark.parametrize("option", ["--lock", "--estimator"])
def test_a_wrong_model_file_is_named_before_any_work(run, save, recordings, option):
    done = run("archive", "add", "a.earmark", recordings, option, save("mine.npz", "not a model"))
    assert done.returncode == 1 and "mine.npz: is not a whole" in done.stderr


def test_a_cluster_that_loses_a_worker_gives_the_same_archive(tmp_path, recordings, local, own):
    def blind():  # as on a machine that does not share the files
        from earmark.pipeline import cluster

        cluster._size_and_time = lambda _: None

    def loads():
        from earmark.pipeline import workers

        return workers._worker_pipeline.cache_info().misses

    def kill_one_at_work(victim):
        while not client.processing().get(victim):
            time.sleep(0.02)
        time.sleep(0.5)
        os.kill(workers[victim], signal.SIGKILL)

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", memory_limit=0
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        victim, survivor = workers = client.run(os.getpid)
        client.run(blind, workers=[survivor])
        killer = threading.Thread(target=kill_one_at_work, args=[victim], daemon=True)
        killer.start()
        assert added(tmp_path / "a", recordings, cluster=cluster.scheduler_address, **own) == local
        assert not killer.is_alive() and victim not in client.run(os.getpid) and client.run(loads)[survivor] == 1
    assert len(local[1]) == 6


def test_a_large_machine_gives_the_same_archive(tmp_path, recordings, local, own, monkeypatch):
    monkeypatch.setattr("earmark.pipeline.workers.MOST_WORKERS", 1)
    assert added(tmp_path / "a", recordings, threads=2, **own) == local


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, recordings, monkeypatch):
    monkeypatch.setattr("earmark.pipeline.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        for scheme in ("tcp", "typo"):
            with pytest.raises(EarmarkError, match="no Dask scheduler answers"):
                added(tmp_path / "a", recordings, cluster=f"{scheme}://127.0.0.1:{ours.getsockname()[1]}")
