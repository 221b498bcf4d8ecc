"""One file holds all that was acknowledged, nothing that was removed, and no more is shared than it is."""

import json
import os
import random
import shutil
import signal
import stat
from contextlib import closing

import pytest
import tantivy
from helpers import api, ctm, fetch, served

from earmark import Archive, prepare_study
from earmark.archive.search import index_folder
from earmark.study.sessions import Sessions

SECRET = "zanzibarite"


@pytest.fixture
def path(tmp_path, save):
    rng = random.Random(0)
    filler = " | ".join(" ".join(rng.choices(["river", "mill", "barge", "the", "flour"], k=40)) for _ in range(60))
    with Archive(tmp_path / "kept" / "a", create=True) as archive:
        archive.add(
            [
                save(f"{n}.ctm", ctm(n, f"{filler} | we met {word} there"))
                for n, word in (("a", SECRET), ("b", "giraffes"))
            ]
        )
    return tmp_path / "kept" / "a"


@pytest.fixture
def study(tmp_path, save):
    save("said.txt", "one river and two mills")
    save("heard.ctm", ctm("a", "one river? and two hills?"))
    text = '[[text]]\nname = "{}"\nreference = "said.txt"\ntranscript = "heard.ctm"\nrewrite = ["one", "mills"]\n'
    plan = (
        'title = "T"\nlanguage = "en"\nthreshold = 0.5\nmodalities = ["raw", "confidence"]\n'
        + text.format("a")
        + text.format("b")
    )
    prepare_study(save("plan.toml", plan), tmp_path / "kept" / "study")
    return tmp_path / "kept" / "study"


def on_disk(folder, word=SECRET[:-1]):
    return [file.name for file in folder.rglob("*") if file.is_file() and word.encode() in file.read_bytes()]


def in_index(path):
    """Its dictionary is compressed, so it is asked. It counts deleted documents too, for as long as it holds them."""
    return tantivy.Index.open(f"{path}-index/tantivy").searcher().doc_freq("written", SECRET)


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_a_copy_of_the_archive_has_every_saved_correction_however_the_server_ended(path, tmp_path, ending):
    with served("review", path) as server:
        edit = json.loads(fetch(api(server.link, "queue"))[1])["items"][0] | {"replacement": "Kerhuon"}
        assert fetch(api(server.link, "correct"), {"edits": [edit], "seconds": 1})[0] == 200
        while_open = shutil.copy(path, tmp_path / "early")
        server.send_signal(ending)
        assert server.wait() == (0 if ending == signal.SIGHUP else -ending)
    for copy in (while_open, shutil.copy(path, tmp_path / "late")):
        with Archive(copy) as archive:
            assert archive.search("Kerhuon")


def test_a_copy_of_the_study_has_every_saved_answer_and_a_withdrawal_erases_them(study, tmp_path):
    with served("study", "serve", study) as server:
        assert fetch(f"{server.link.partition('#')[0]}api/join", {"consent": True})[0] == 403
        step = json.loads(fetch(api(server.link, "join"), {"consent": True})[1]) | {"text": 0}
        fetch(api(server.link, "start"), step)
        for revision in range(1, 30):
            fetch(
                api(server.link, "save"),
                step | {"revision": revision, "rewritten": f"{SECRET} " * revision, "answers": []},
            )
        with closing(Sessions(shutil.copy(study, tmp_path / "copy"))) as sessions:
            assert sessions.responses()[0].rewritten.count(SECRET) == 29
        fetch(api(server.link, "withdraw"), step)
        assert not on_disk(study.parent)
    assert stat.S_IMODE(study.stat().st_mode) == 0o600


@pytest.mark.parametrize("how", ["removed", "edited out"])
def test_text_that_goes_leaves_the_disk_even_while_another_program_has_it_open(path, tmp_path, how):
    with Archive(path) as other, Archive(path) as archive:
        entry = archive.segment(other.search(SECRET)[0].segment)
        archive.undo(archive.correct(entry, f"I met {SECRET} there"))
        archive.correct(archive.segment(entry.segment), f"we saw {SECRET} there")
        assert on_disk(path.parent) and in_index(path)
        if how == "removed":
            archive.remove("a", force=True)
        else:
            (source := tmp_path / "a.ctm").write_text(source.read_text().replace(SECRET, "someone"))
            archive.add(source)
            assert archive.transcript("a").text.endswith("we saw someone there")
        assert not on_disk(path.parent) and not in_index(path)
        assert not other.search(SECRET) and other.search("giraffe")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_the_index_is_shared_as_its_archive_is(path, mode):
    path.chmod(mode)
    with Archive(path) as archive:
        archive.search("river")
        archive.confirm(archive.segment(1))
        archive.search("river")
    for file in [folder := path.with_name("a-index"), *folder.rglob("*")]:
        assert stat.S_IMODE(file.stat().st_mode) == (mode | (mode & 0o444) >> 2 if file.is_dir() else mode)


@pytest.mark.parametrize("harm", ["zeros", "zeros, unseen", "cut", "gone"])
def test_any_damaged_file_of_the_index_is_rebuilt(path, harm):
    with Archive(path) as archive:
        expected = archive.search('giraffe "the river"')
    for ending in ("idx", "term", "pos", "fast", "fieldnorm", "store", "json"):
        with Archive(path) as running:
            running.search("river")
            file = max(path.with_name("a-index").rglob(f"*.{ending}"), key=lambda file: file.stat().st_size)
            status, content = file.stat(), file.read_bytes()
            if harm in ("cut", "gone"):
                file.unlink()  # Tantivy may be reading it on a thread, and a mapped file that shrinks gives SIGBUS.
            if harm != "gone":
                with file.open("wb" if harm == "cut" else "r+b") as opened:
                    opened.write(content[:10] if harm == "cut" else bytes(min(4096, status.st_size // 2)))
            if harm == "zeros, unseen":
                os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
            with Archive(path) as fresh:
                assert (fresh if "unseen" in harm else running).search('giraffe "the river"') == expected


def test_a_large_file_that_the_disk_damaged_is_rebuilt_once_a_search_fails_on_it(path, monkeypatch):
    monkeypatch.setattr(index_folder, "_ALWAYS_VERIFIED_BYTES", 0)
    file = max(path.with_name("a-index").rglob("*.idx"), key=lambda file: file.stat().st_size)
    status, content = file.stat(), file.read_bytes()
    file.unlink()
    file.write_bytes(content[:20] + bytes(len(content) - 220) + content[-200:])
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    with Archive(path) as archive:
        assert len(archive.search('"the river" flour')) == 20
    assert not file.exists()


def test_a_reader_who_may_not_write_sees_what_the_owner_adds_and_removes(path, save, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        reader = Archive(path)
    with reader, Archive(path) as owner:
        assert reader.search(SECRET)
        for number, word in enumerate(["walruses", "penguins"]):
            owner.add(save(f"{word}.ctm", ctm(word, f"we met {word}")))
            owner.correct(owner.segment(number + 1), f"no {word}")
            assert len(reader.search(word)) == 2
        owner.remove("a", force=True)
        assert not reader.search(SECRET)
