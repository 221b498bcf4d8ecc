"""The study's report on simulated readers, against statsmodels."""

import re
from dataclasses import replace
from html import unescape
from itertools import product

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.multitest import multipletests

from earmark.study.design import Design, Material, Showing
from earmark.study.plan import MODALITIES, Question
from earmark.study.report import write_page
from earmark.study.scoring import Mistake, Scored
from earmark.study.sessions import Response, modality_of
from earmark.study.statistics import Observation, estimate

SHOWINGS = [Showing(pieces=[], marks="none", scrolling=False)] * 4
TEXTS = [
    Material(name=n, showings=SHOWINGS, questions=[Question(ask="?", answer="a")], said="a", heard="a") for n in "ABCD"
]
DESIGN = Design(title="<Study>", language="en", consent=None, minutes=1, modalities=MODALITIES, texts=TEXTS)


def readings(finished, errors, rng):
    """Each participant finishes that many texts, and abandons the next."""
    for who, count in enumerate(finished):
        for text in range(min(count + 1, 4)):
            modality, ratings = modality_of(who % 4, text, 4), rng.integers(1, 6, 2).tolist()
            response = Response(who, "", text, modality, 9, "a", [], *(ratings if text < count else (None, None)))
            yield Scored(response, errors(who, text, modality) if text < count else 100, 100, [rng.random() < 0.7])


def comparisons(report):
    """The four tables of means, each as rows of numbers."""
    tables = re.findall(r"<th>p</th>.*?</table>", report.replace("−", "-"))
    rows = [re.findall(r"</th>(<td>.*?)</tr>", table) for table in tables]
    return [[[float(n) for n in re.findall(r"[-+]?[\d.]+", row)] for row in own] for own in rows]


def by_statsmodels(scored, value, low, high):
    rows = [
        (s.response.participant, s.response.text, s.response.modality, value(s)) for s in scored if s.response.helpful
    ]
    data = pd.DataFrame(rows, columns=["who", "text", "modality", "y"]).groupby("who").filter(lambda own: len(own) > 1)
    expected = [[(data.modality == modality).sum()] for modality in range(4)]
    if data.groupby(["text", "modality"]).ngroups < 16:
        return expected
    fit = ols("y ~ C(who) + C(text) + C(modality)", data).fit()
    grid = pd.DataFrame(product(set(data.who), range(4), range(4)), columns=["who", "text", "modality"])
    means = fit.predict(grid).groupby(grid.modality).mean().clip(low, high)
    names = [f"C(modality)[T.{modality}]" for modality in (1, 2, 3)]
    intervals = fit.conf_int().clip(low - high, high - low)
    expected[0].append(means[0])
    for modality, name, p in zip((1, 2, 3), names, multipletests(fit.pvalues[names], method="holm")[1], strict=True):
        expected[modality] += [means[modality], means[modality] - means[0], *intervals.loc[name], p]
    return expected


@pytest.mark.parametrize("leaving", [{}, {0: 2, 5: 0}, {1: 3, 2: 1, 7: 2}])
@pytest.mark.parametrize("count", range(10))
def test_every_figure_is_that_of_statsmodels(count, leaving):
    rng = np.random.default_rng(count)
    errors = lambda who, text, modality: int(rng.binomial(100, 0.1 + 0.02 * who + 0.1 * text - 0.02 * modality))  # noqa: E731
    scored = list(readings([leaving.get(who, 4) for who in range(count)], errors, rng))
    tables = comparisons(report := write_page(DESIGN, scored))
    outcomes = [(lambda s: s.errors, 0, 100), (lambda s: 100 * s.right[0], 0, 100)]
    outcomes += [(lambda s: s.response.helpful, 1, 5), (lambda s: s.response.difficult, 1, 5)]
    assert len(tables) == 4 * bool(count) and "<Study>" not in report
    for table, outcome in zip(tables, outcomes, strict=False):
        for row, expected in zip(table, by_statsmodels(scored, *outcome), strict=True):
            assert row[:5] == pytest.approx(expected[:5], abs=0.0501)
            assert row[5:] == pytest.approx(expected[5:], abs=0.001)
    assert ("cannot tell yet whether marks help" in report) == (not tables or len(tables[0][0]) == 1)


@pytest.mark.parametrize("count", range(1, 10))
def test_known_scores_give_their_means_or_none(count):
    scored = list(readings([4] * count, lambda who, text, modality: 10 if modality else 20, np.random.default_rng(0)))
    with_means = [[count, 20], *[[count, 10, -10]] * 3]  # and no interval, since nothing varies
    assert comparisons(write_page(DESIGN, scored))[0] == (with_means if count >= 4 else [[count]] * 4)


def test_the_conclusion_and_the_counts():
    errors = lambda who, text, modality: [30, 30, 50, 10][modality] + (who * text) % 3  # noqa: E731
    report = unescape(write_page(DESIGN, list(readings([4] * 8 + [2, 0], errors, np.random.default_rng(0)))))
    assert "10 participants began: 8 finished all 4 texts, and 2 gave up" in report
    assert [int(n) for n in re.findall(r"<td>(\d+)", report.partition("<th>Gave up")[2])[1::6]] == [0, 1, 0, 1]
    assert re.search(
        r'"conclusion"><p>Underlining [^.]+“confidence”. hindered readers. Showing [^.]+“phonetic”. helped readers. '
        r"One cannot tell yet [^.]+“oracle”.\. The comparison is with showing no marks",
        report,
    )
    assert re.findall(r"“(\w+)”, they had [\d.]+%: ([a-z ]+) \(", report) == [
        ("oracle", "no clear difference"), ("confidence", "clearly more"), ("phonetic", "clearly fewer"),
    ]  # fmt: skip
    assert "This rests on 9 participants" in report


def test_passages_that_were_cut_short_are_shown():
    scored = list(readings([4] * 4, lambda who, text, modality: 2 if who else 50, np.random.default_rng(0)))
    scored[:4] = [replace(s, mistakes=[Mistake(("a",) * 50, ())]) for s in scored[:4]]
    assert re.search(
        r"left 14.0% .* had made 0.0%. 1 participant cut 4 of those 16 .* had 2.0%", write_page(DESIGN, scored)
    )


def test_the_intervals_and_the_tests_keep_their_promises():
    rng, found = np.random.default_rng(0), []
    for _ in range(400):
        chances = rng.uniform(0.1, 0.25, (9, 1)) + rng.uniform(0, 0.2, 4)
        places = [(who, text, modality_of(who % 4, text, 4)) for who in range(9) for text in range(4 - 2 * (who == 8))]
        scores = [Observation(w, t, m, rng.binomial(60, chances[w, t] - 0.1 * (m == 3)) / 0.6) for w, t, m in places]
        found.append(estimate(scores, 4, 4, (0, 100)).contrasts)
    assert np.mean([c[2].low < -10 < c[2].high for c in found]) == pytest.approx(0.95, abs=0.03)
    assert np.mean([min(c[0].p, c[1].p) < 0.05 for c in found]) < 0.075 < 0.75 < np.mean([c[2].p < 0.05 for c in found])


def test_two_readers_of_two_texts_give_means_and_no_interval():
    found = estimate(
        [Observation(*row) for row in [(0, 0, 0, 9), (0, 1, 1, 4), (1, 0, 1, 2), (1, 1, 0, 7)]], 2, 2, (0, 100)
    )
    assert found.means == pytest.approx([8, 3]) and found.contrasts is None
