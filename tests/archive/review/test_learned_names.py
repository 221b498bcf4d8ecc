"""The vocabulary of `archive add`: the terms that it is given, and the names that the archive has learned."""

import pytest
from helpers import ctm, spoken

from earmark.pipeline import workers
from earmark.text.vocabulary import MOST_TERMS

TEXT = "our guide is doctor ackerberg? from the river station | the whether was good | shares of zagg rose on sunday"


@pytest.fixture
def fix(archive, save):
    archive.add(save("a.ctm", ctm("a", TEXT)), "en")
    return lambda segment, old, new: archive.correct(entry := archive.segment(segment), entry.text.replace(old, new))


@pytest.fixture
def expected(archive, save, monkeypatch):
    """Adds new audio, and returns the terms that the recogniser was told to expect."""
    tasks = []
    monkeypatch.setattr(workers, "LocalWorkers", lambda task, _: tasks.append(task) or (lambda *_: [spoken("hello")]))

    def add(**options):
        archive.add(save(f"{len(tasks)}.wav", b"sound" * (len(tasks) + 1)), **options)
        return [term.written for term in tasks[-1].vocabulary.terms]

    return add


def test_names_are_learned_and_ordinary_words_are_not(archive, fix, run):
    fix(1, "ackerberg", "Achterberg's")
    fix(2, "the whether was good", "The weather was lovely.")
    fix(3, "zagg rose on sunday", "ZAGG rose on Sunday")
    assert run("archive", "names", archive.store.path).stdout == "ZAGG\nAchterberg\n"


def test_a_name_is_forgotten_when_it_is_undone_or_corrected_again(archive, fix):
    first, second = fix(1, "ackerberg", "Achterburg"), fix(1, "Achterburg", "Achterberg")
    assert archive.names() == ["Achterberg"]
    archive.undo(second)
    assert archive.names() == ["Achterburg"]
    archive.undo(first)
    archive.confirm(archive.segment(1))
    assert archive.names() == []


def test_given_terms_come_first_and_the_oldest_names_make_room(fix, expected):
    fix(1, "ackerberg", "Achterberg"), fix(3, "zagg", "Zagg")
    assert expected(vocabulary=["ZAGG", "Cytiva"]) == ["ZAGG", "Cytiva", "Achterberg"]
    assert expected(vocabulary=["Cytiva"], learned_names=False) == ["Cytiva"]
    assert expected(vocabulary=[f"term{n}" for n in range(MOST_TERMS - 1)])[-2:] == [f"term{MOST_TERMS - 2}", "Zagg"]


def test_a_missing_vocabulary_leaves_no_archive_behind(run, save, tmp_path):
    done = run("archive", "add", "new.earmark", save("a.ctm", ctm("a", TEXT)), "--vocabulary", "names.txt")
    assert done.returncode == 1 and "names.txt" in done.stderr and not (tmp_path / "new.earmark").exists()
