"""Boosted trees as arrays, so that using them needs no more than NumPy."""

from dataclasses import dataclass

import numpy as np

from earmark.units import Floats, Integers


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees, end to end. A leaf is its own child, and its value is what it adds to the score."""

    roots: Integers
    features: Integers
    values: Floats
    """A split's threshold: at or under it, go to the first child."""
    children: Integers

    def __call__(self, table: Floats) -> Floats:
        """The sum of the leaves that each row reaches."""
        cells, row_starts = table.ravel(), np.arange(len(table))[:, None] * table.shape[1]
        children = self.children.ravel()
        nodes = np.tile(self.roots, (len(table), 1))
        while True:
            deeper = children[2 * nodes + (cells[row_starts + self.features[nodes]] > self.values[nodes])]
            if np.array_equal(deeper, nodes):
                return np.asarray(self.values[nodes].sum(axis=1))
            nodes = deeper

    def __add__(self, other: "Trees") -> "Trees":
        shift = len(self.values)
        return Trees(
            np.concatenate([self.roots, other.roots + shift]),
            np.concatenate([self.features, other.features]),
            np.concatenate([self.values, other.values]),
            np.concatenate([self.children, other.children + shift]),
        )
