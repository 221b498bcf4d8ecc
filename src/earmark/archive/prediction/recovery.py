"""Predicting the lasting damage: the part of the search damage that the search's guesses do not make up for.

A rare name that is misspelt is still found by its sound. A word that was dropped, or misheard as a common one, is not.
"""

from functools import cache

from earmark.boosting.trees import Trees, probability
from earmark.system.model_files import SHIPPED, load_arrays, part_of
from earmark.units import Columns, Floats

FORMAT = "earmark-recovery/1"
SHIPPED_MODEL = SHIPPED / "recovery.npz"


@cache
def _trees() -> Trees:
    """These give the log-odds of the share of a position's damage that is recovered."""
    return part_of(load_arrays(SHIPPED_MODEL, FORMAT), Trees, "trees")


def lasting_damage(damage: Floats, columns: Columns) -> Floats:
    return damage * probability(-_trees()(columns, compiled=True)[0])
