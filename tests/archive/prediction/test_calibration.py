"""Checked passages move the predictions of their recogniser's recordings, without the bias of how they were chosen."""

import numpy as np
import pytest

from earmark import Archive
from earmark.archive.prediction.calibration import odds_factors, surprises
from earmark.archive.storage.recordings import Evidence
from earmark.boosting.trees import probability

LINES = [
    "the miller opened the sluice before dawn and the water turned the wheel",
    "farmers brought barley and wheat from the villages along the valley",
    "in winter the river froze and the children skated under the bridge",
    "after the flood the council built a stone wall beside the market",
]
OTHER = "our baker closed that shop after midnight and some sailors painted their boat"


@pytest.mark.parametrize(("shift", "moved"), [(-1.0, -1.0), (0.0, 0.0), (0.3, 0.0), (1.5, 1.1)])
def test_the_worst_words_alone_give_the_shift_of_all_less_the_queues_bias(shift, moved):
    rng, checked = np.random.default_rng(0), []
    for recording in range(50):
        worst = np.sort(rng.normal(-2, 1.5, 4000))[-200:]
        wrong = rng.random(len(worst)) < probability(worst + shift)
        checked.append(Evidence(recording, *surprises(probability(worst), wrong)))
    assert np.log(odds_factors(checked)[0]) == pytest.approx(moved, abs=0.1)


def test_one_recording_moves_itself_most_and_many_move_the_others():
    assert odds_factors([]) == (1, [])
    shared, (own,) = odds_factors([Evidence(1, 3000, 1000)])
    assert 1 < shared < odds_factors([Evidence(number, 150, 50) for number in range(20)])[0] < own
    assert 0 < odds_factors([Evidence(1, 0, 1e6)])[1][0] < 1 < odds_factors([Evidence(1, 1e6, 0)])[1][0] < 1e6


@pytest.fixture
def archive(tmp_path, save):
    stm = "".join(f"{{0}} A - {5 * n} {5 * n + 5} <o> {line}\n" for n, line in enumerate(LINES))
    files = [save(f"{name}.stm", stm.format(name)) for name in ("checked", "alike")]
    with Archive(tmp_path / "a", create=True) as archive:
        archive.add([*files, save("subtitled.srt", f"1\n00:00:00,000 --> 00:00:05,000\n{LINES[0]}\n")], "en")
        yield archive


def levels(archive):
    return {recording.name: recording.indexability for recording in archive.recordings()}


def entries(archive, name):
    return archive.store.segments.of_recording(archive.store.recordings.id_of(name))


def test_errors_lower_the_same_recognisers_other_recordings_everywhere_until_undone(archive):
    before, profile = levels(archive), archive.store.recordings.named("alike").profile
    made = archive.correct_all((entry, OTHER) for entry in entries(archive, "checked"))
    after, values = levels(archive), [entry.indexability for entry in entries(archive, "alike")]
    assert after["alike"] < before["alike"] - 0.005 and after["subtitled"] == before["subtitled"]
    assert np.mean(values) == pytest.approx(after["alike"], abs=0.01)
    assert [segment.indexability for segment in archive.transcript("alike").segments] == values
    assert all(np.less(archive.store.recordings.named("alike").profile, profile))
    under = archive.store.segments.least_indexable(max(values) + 1e-4, None)
    assert sum(entry.recording == "alike" for entry in under) == len(values)
    assert entries(archive, "checked")[0].indexability == 1
    archive.predict()
    assert levels(archive) == after
    archive.undo(made.number)
    assert levels(archive) == before


def test_confirmations_raise_them(archive):
    before = levels(archive)
    for entry in entries(archive, "checked"):
        archive.confirm(entry)
    assert levels(archive)["alike"] > before["alike"]


def test_words_that_were_changed_because_they_were_wrong_move_nothing(archive):
    before = levels(archive)
    archive.correct_all([(entry, OTHER) for entry in entries(archive, "checked")], only_changes=True)
    assert levels(archive)["alike"] == before["alike"]


def test_a_recording_added_later_starts_from_what_was_learned(archive, save):
    archive.correct_all((entry, OTHER) for entry in entries(archive, "checked"))
    archive.add(save("later.stm", (archive.recordings()[0].source).read_text().replace("alike", "later")), "en")
    assert levels(archive)["later"] == levels(archive)["alike"]
