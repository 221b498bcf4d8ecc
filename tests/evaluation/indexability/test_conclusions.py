import numpy as np

from earmark.evaluation.indexability.experiment import Evaluation
from earmark.evaluation.indexability.report import write_summary


def summary(**gaps):
    true = np.ones(20)
    predicted = {name: true - gaps.get(name, gaps["others"]) for name in ("constant", "mc", "ics", "mc+ics", "ours")}
    return " ".join(write_summary(Evaluation(5, 20, 99, True, true, np.arange(20) % 5, predicted, {})).split())


def test_the_conclusion_compares_the_errors():
    assert "better than mean confidence (20.0 points; 95% interval of the change in error: -50% to -50%)" in summary(
        ours=0.1, others=0.2
    )


def test_no_ratio_is_given_to_an_error_of_nothing():
    text = summary(ours=0.3, mc=1e-7, others=1e-5)
    assert (
        "worse than mean confidence (0.0 points)" in text
        and "not clearly different from mean confidence alone (0.0 points)" in text
    )
