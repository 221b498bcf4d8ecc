"""Aligning texts that are long enough to be parted into sections."""

import numpy as np
import pytest

from earmark.evaluation.scoring import align


@pytest.mark.parametrize("seed", range(3))
def test_sections_change_no_pair_despite_a_refrain_and_a_moved_passage(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    said = [f"w{number}" for number in rng.integers(300, size=3000)]
    said[1000:1030] = said[2000:2030] = said[:30]
    heard = [word for own in said for word in [[own], ["x"], [], [own, "y"]][rng.choice(4, p=[0.85, 0.05, 0.05, 0.05])]]
    heard = heard[:500] + heard[-60:] + heard[500:-60]
    texts = [[[[word]] for word in text] for text in (said, heard)]
    whole = align.align(*texts)
    monkeypatch.setattr(align, "_SECTION_WORDS", 200)
    assert len(align._section_starts(said, heard)) > 10
    assert align.align(*texts) == whole
