"""Transcribing for an archive on a real local Dask cluster, and in several processes."""

import os
import shutil
import signal
import socket
import threading
import time

import pytest
from distributed import Client, LocalCluster

from earmark import Archive, EarmarkError
from earmark.api import hearing

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def recordings(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("recordings")
    for number in range(6):
        shutil.copy(examples / ("talk.mp3", "cours.mp3")[number % 2], folder / f"{number}.mp3")
    (folder / "3 bad.wav").write_bytes(b"\1" * 99)
    return folder


def added(path, recordings, **options):
    with Archive(path, create=True) as archive:
        results = archive.add(recordings, **options)
        return results, {r.name: archive.transcript(r.name) for r in archive.recordings()}


@pytest.fixture(scope="module")
def local(tmp_path_factory, recordings):
    return added(tmp_path_factory.mktemp("local") / "a", recordings)


def test_a_cluster_that_loses_a_worker_gives_the_same_archive(tmp_path, recordings, local):
    def blind():  # as on a machine that does not share the files
        from earmark.api import hearing

        hearing._stamp = lambda _: None

    def loads():
        from earmark.api import hearing

        return hearing._transcriber.cache_info().misses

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
        assert added(tmp_path / "a", recordings, cluster=cluster.scheduler_address) == local
        assert not killer.is_alive() and victim not in client.run(os.getpid) and client.run(loads)[survivor] == 1
    assert len(local[1]) == 6


def test_a_large_machine_gives_the_same_archive(tmp_path, recordings, local, monkeypatch):
    monkeypatch.setattr(hearing, "MOST_WORKERS", 1)
    assert added(tmp_path / "a", recordings, threads=2) == local


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, recordings, monkeypatch):
    monkeypatch.setattr(hearing, "_CONNECTING", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        for scheme in ("tcp", "typo"):
            with pytest.raises(EarmarkError, match="no Dask scheduler answers"):
                added(tmp_path / "a", recordings, cluster=f"{scheme}://127.0.0.1:{ours.getsockname()[1]}")
