"""Judging a recogniser from text alone."""

import numpy as np
import pytest

from earmark import Archive
from earmark.archive.prediction.features import _FARTHEST_REPEAT, _distances_to_same
from earmark.archive.prediction.quality import TextProfile
from earmark.training.indexability import fit_quality

OPENING = "the mill stands on the north bank of the river about two miles from the centre of the town"
SAID = """the first mill on the site was built in the twelfth century and belonged to the abbey
after the abbey was closed the mill was sold to a family of merchants who added a second wheel
in the nineteenth century the mill was the largest employer in the town and its flour was sent down the river
a fire destroyed most of the building during the war and the wheel was not used for many years
the town bought the mill and restored the wheel with the help of the local history society
today the building is a museum of the history of the town and the river and it is open to the public"""
HEARD = """the fir still on decide was billed into twelve sentry and be long to the a be
laughter the happy with close them ill was old to of am lee of murder and suit at it is sec on we'll
in then i teens sent tree them hill was the large is temp lawyer into down end it's hour with scent downed arriver
if higher this droid mow stuff the bill ding do ring though or end though eel was knot you stormy ears
that own bought them illinois stored though we'll width a hell puff the low kill his tree so sigh tea
to date a build dingy same you see um off the hiss tree after down end the liver end it he's hope into the pub lick"""


def test_the_same_words_are_trusted_less_in_a_garbled_recording(tmp_path, save):
    with Archive(tmp_path / "a", create=True) as archive:
        for name, text in (("said", SAID), ("heard", HEARD)):
            lines = enumerate([OPENING, *text.split("\n")])
            stm = "".join(f"{name} A - {8 * n} {8 * n + 8} <o> {line}\n" for n, line in lines)
            archive.add(save(f"{name}.stm", stm), "en")
        said, heard = (archive.transcript(name).segments for name in ("said", "heard"))
    assert said[0].text == heard[0].text and said[0].indexability > heard[0].indexability + 0.02
    assert np.mean([s.indexability for s in said]) > np.mean([s.indexability for s in heard]) + 0.15


def test_each_language_has_its_regression_which_offsets_a_genre_and_doubts_a_short_text():
    rng = np.random.default_rng(0)
    right, genre = rng.uniform(0.4, 1, 500), rng.normal(0, 0.2, 500)
    recordings = [(TextProfile("en", np.array([r + g, g]), 1), r) for r, g in zip(right, genre, strict=True)]
    quality = fit_quality([*recordings, (TextProfile("de", np.full(2, np.nan), 0), 1)])
    for other in (-0.3, 0.3):
        assert quality(TextProfile("en", np.array([0.9 + other, other]), 1)) == pytest.approx(0.9, abs=0.03)
    assert quality(TextProfile("en", np.array([0.9, 0]), 0)) == pytest.approx(right.mean())
    assert np.isnan(quality(TextProfile("de", np.zeros(2), 1)))


@pytest.mark.parametrize("size", [0, 1, 2, 600])
def test_the_nearest_repeat_is_that_of_a_plain_search(size):
    keys = np.random.default_rng(size).integers(0, size // 2 + 1, size)
    others = ([abs(at - other) for other in np.flatnonzero(keys == key) if other != at] for at, key in enumerate(keys))
    assert _distances_to_same(keys).tolist() == [min([_FARTHEST_REPEAT, *own]) for own in others]
