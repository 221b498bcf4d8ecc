"""The queue, corrections, and fix-everywhere, through the Python API."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import ctm, made_up_speech, misheard, spoken

import earmark
from earmark import Alternative, Archive, ConflictError, EarmarkError, Gap, Word
from earmark.archive.review.retime import retimed

FIRST = "our guide is doctor ackerberg? from the river station | the weather was good all through that long week"
SECOND = "we thanked ackerberg's? team | later actor? berg? measured the water | an iceberg drifted past the harbour"


@pytest.fixture
def archive(tmp_path, save):
    with Archive(tmp_path / "a", create=True) as opened:
        opened.add([save("first.ctm", ctm("first", FIRST)), save("second.ctm", ctm("second", SECOND))], "en")
        yield opened


def fix(archive):
    entry = archive.segment(1)
    return archive.correct(entry, entry.text.replace("ackerberg", "Achterberg"))


def test_the_queue_is_ranked_by_gain_for_effort_and_keeps_to_its_minutes(archive, run):
    items = archive.queue(10)
    rates = [item.gain / item.effort for item in items]
    assert rates == sorted(rates, reverse=True) and sum(item.share for item in items) == pytest.approx(1)
    assert items[0].reason == "doubtful-terms" and set(items[0].doubts) & {"ackerberg", "ackerberg's", "berg"}
    printed = json.loads(
        run("archive", "queue", "a", "--minutes", sum(i.effort for i in items[:2]) / 60 + 0.05, "--json").stdout
    )
    assert [(item["recording"], item["start"], item["end"]) for item in printed] == [
        (i.recording, i.start, i.end) for i in items[:2]
    ]
    assert all(item.effort == pytest.approx(max(item.end - item.start, 3) + 2) for item in items)


def test_the_papers_view_lists_what_is_under_the_threshold(archive, run):
    values = sorted(s.indexability for name in ("first", "second") for s in archive.transcript(name).segments)
    printed = json.loads(run("archive", "queue", "a", "--threshold", values[2], "--json").stdout)
    assert [entry["indexability"] for entry in printed] == values[:2]
    assert "from 0 to 1" in run("archive", "queue", "a", "--threshold", "70").stderr


def test_working_through_the_queue_empties_it_and_changes_no_word(archive):
    before = archive.transcript("second")
    while items := archive.queue(10, 1):
        archive.confirm(items[0], seconds=2)
    after = archive.transcript("second")
    assert [(w.text, w.start, w.end) for w in after.words] == [(w.text, w.start, w.end) for w in before.words]
    assert {s.indexability for s in after.segments} == {1} and not any(word.doubtful for word in after.words)
    assert archive.progress().seconds == 2 * archive.progress().corrections


def test_a_recording_that_proves_bad_rises_and_one_that_proves_good_sinks(tmp_path, save):
    rng = np.random.default_rng(0)
    said = made_up_speech(rng, 30)
    text = " | ".join(" ".join(misheard(rng, words, 0.15, said[0])) for words in said)
    with Archive(tmp_path / "b", create=True) as archive:
        archive.add([save(f"{name}.ctm", ctm(name, text)) for name in ("bad", "good", "untouched")], "en")
        for item in archive.queue(3):
            if item.recording != "untouched":
                archive.correct(item, item.text if item.recording == "good" else item.text.replace("x", "q"))
        items = archive.queue(1000)
    last = next(item for item in items if item.recording == "bad")
    assert [item.recording for item in items if item.start == last.start] == ["bad", "untouched", "good"]
    assert last.reason == "bad-recording"


def test_a_correction_is_searchable_exported_and_can_be_undone(archive, run, tmp_path):
    before = archive.transcript("first")
    correction = fix(archive)
    assert "*Achterberg*" in run("archive", "search", "a", "achterberg").stdout  # by another program, at once
    assert [hit.recording for hit in archive.search("ackerberg", exact=True)] == ["second"]
    for kind in ("text", "json", "vtt", "srt", "ctm", "html"):
        assert "Achterberg" in earmark.render(archive.transcript("first"), kind)
    assert [(w.start, w.end) for w in archive.transcript("first").words] == [(w.start, w.end) for w in before.words]
    assert archive.undo(correction).undone and archive.transcript("first") == before
    assert not archive.search("achterberg", exact=True) and archive.history()[0].undone


def test_a_correction_survives_the_file_being_added_again(archive, save):
    fix(archive)
    archive.add(save("first.ctm", ctm("first", FIRST.replace("good", "fine").replace(" |", " and |"))))
    assert (
        archive.transcript("first").text
        == "our guide is doctor Achterberg from the river station and the weather was fine all through that long week"
    )
    archive.add(save("first.ctm", ctm("first", "another talk altogether saved over it")))
    assert (
        archive.search("achterberg")[0].recording == "first" and archive.search("altogether")[0].recording == "first-2"
    )


def test_two_people_never_overwrite_each_other(archive, tmp_path):
    entry = archive.segment(1)
    opening = earmark.Passage("first", 1, 0, 0, 0.8, "our guide")
    ending = replace(opening, start=2.8, end=3.6, text="river station")
    with Archive(tmp_path / "a") as other:
        theirs = other.correct(opening, "Our Guide")
    archive.correct(ending, "river stations")  # another part of the segment
    for stale in (entry, opening):
        with pytest.raises(ConflictError):
            archive.correct_all([(archive.segment(2), "lost"), (stale, "mine")])
    with pytest.raises(ConflictError, match="undo that one first"):
        archive.undo(theirs)
    assert archive.segment(1).text == "Our Guide is doctor ackerberg from the river stations" and not archive.search(
        "lost"
    )


def test_fix_everywhere_offers_like_sounding_doubts_and_waits_for_consent(archive):
    before, offers = archive.transcript("second"), archive.offers(fix(archive))
    assert {(offer.text, offer.replacement) for offer in offers} == {
        ("ackerberg's", "Achterberg's"),
        ("actor berg", "Achterberg"),
    }
    assert archive.transcript("second").words == before.words
    accepted = archive.accept(offers)
    assert len(archive.search("Achterberg")) == 3 and archive.search("iceberg")
    archive.undo(accepted)
    assert archive.transcript("second").words == before.words


@pytest.mark.parametrize("wrong", ["monroe", "mon mon"])
def test_limited_offers_start_in_the_same_recording_and_are_as_many_as_asked(tmp_path, save, wrong):
    said = " | ".join([f"we met {wrong} {'mon ' * (' ' in wrong)}{'and so on ' * 14}"] * 5)
    with Archive(tmp_path / "b", create=True) as archive:
        archive.add([save(f"{name}.ctm", ctm(name, said)) for name in "abc"], "en")
        entry = archive.segment(archive.search(f'"{wrong}"', recording="b")[0].segment)
        made = archive.correct(entry, entry.text.replace(wrong, "Monro", 1))
        every = archive.offers(made)
        assert [offer.recording for offer in every] == [*"bbbbaaaaaccccc"]
        for limit in (1, 4, 6, 14, 99):
            assert archive.offers(made, limit) == every[:limit]
        with pytest.raises(EarmarkError, match="1 or more"):
            archive.offers(made, 0)


def test_speech_with_no_words_can_be_typed(tmp_path, save):
    transcript = replace(spoken("before the gap"), gaps=(Gap(10, 16),))
    with Archive(tmp_path / "b", create=True) as archive:
        archive.add(save("a.json", earmark.render(transcript, "json")))
        item = next(item for item in archive.queue(5) if item.start == 10)
        archive.correct(item, "a giraffe walked by")
        assert item.reason == "wordless-speech" and not archive.transcript("a").gaps
        assert 10 < archive.search("giraffe")[0].time < 16


@pytest.mark.parametrize(
    ("change", "text"),
    [({"start": float("nan")}, "x"), ({"end": 1e9}, "x"), ({"segment": 99}, "x"), ({}, "x " * 3000), ({}, "x" * 300)],
)
def test_impossible_corrections_are_refused(archive, change, text):
    with pytest.raises(EarmarkError):
        archive.correct(replace(archive.segment(1), **change), text)
    assert not archive.history()


def test_words_keep_their_order_and_their_times_through_any_edit():
    rng = np.random.default_rng(0)
    for _ in range(500):
        edges = rng.choice([0, 0.05, 0.3, 1], 2 * rng.integers(8)).cumsum().round(3).reshape(-1, 2)
        old = [Word(f"w{place}", *span) for place, span in enumerate(edges.tolist())]
        texts = [
            text
            for word in [*old, None]
            for text in ["new"] * rng.choice([0, 0, 0, 1, 3]) + [word and word.text]
            if text and rng.random() < 0.8
        ]
        end = old[-1].end if old else 2.0
        new = retimed(old, texts, 0, end)
        times = [0, *(time for word in new for time in (word.start, word.end)), end]
        assert [word.text for word in new] == texts and all(a <= b + 1e-9 for a, b in pairwise(times))
        for word in new:
            assert all(was.start <= word.start and word.end <= was.end for was in old if was.text == word.text)


def test_a_silence_that_our_recogniser_heard_is_not_queued(tmp_path, save):
    first, second = (spoken(text).segments[0] for text in ("before the silence", "after it"))
    later = tuple(
        replace(w, start=w.start + 20, end=w.end + 20, alternatives=(Alternative("x", 0.01),)) for w in second.words
    )
    transcript = earmark.Transcript("en", (first, earmark.Segment(20, later[-1].end, later)), origin="earmark/boosted")
    with Archive(tmp_path / "b", create=True) as archive:
        archive.add([save(f"{kind}.{kind}", earmark.render(transcript, kind)) for kind in ("json", "ctm")])
        archive.add(save("lattice.json", earmark.render(replace(transcript, origin="lattice/local"), "json")))
        assert {item.recording for item in archive.queue(5) if item.start < 10 < item.end} == {"ctm", "lattice"}


@pytest.mark.parametrize(("typed", "sign"), [("", -1), ("a giraffe walked past the northern bridge", 1)])
def test_pauses_learn_apart_from_words(tmp_path, save, typed, sign):
    with Archive(tmp_path / "b", create=True) as archive:
        archive.add(save("a.ctm", ctm("a", " | | | ".join(["the river ran through the old town"] * 12))))
        before = {item.start: item for item in archive.queue(60)}
        for item in [item for item in before.values() if item.reason == "wordless-speech"][:6]:
            pause = replace(item, start=max(item.start, archive.segment(item.segment).end), text="")
            archive.correct(pause, typed)
        changes = {(item.reason == "wordless-speech", np.sign(item.gain - before[item.start].gain))
                   for item in archive.queue(60) if item.version == 0}  # fmt: skip
    assert changes - {(False, 0)} == {(True, sign)}
