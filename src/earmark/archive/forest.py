"""Boosted trees for millions of rows. All have one depth, so a block of rows goes down in step, with no branch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from earmark.compiled import compiled
from earmark.units import Floats, Integers

DEPTH = 7

_BLOCK = 256


@dataclass(frozen=True)
class Forest:
    """A row for each tree. Node 1 is the root, and node n has the children 2n and 2n + 1."""

    columns: np.ndarray[tuple[int], np.dtype[np.str_]]
    outputs: Integers
    """Which score each tree adds to."""
    features: Integers
    """Twice the column that a node reads, plus one if a missing value goes to its second child."""
    values: Floats
    """A node's threshold, over which a row goes to its second child; or, past the last level, a leaf's score."""

    def __call__(self, columns: Mapping[str, Floats]) -> Floats:
        """A row for each score."""
        table = np.array([columns[name] for name in self.columns.tolist()], np.float32)
        if not (0 <= self.features.min() <= self.features.max() < 2 * len(table) and self.outputs.min() >= 0):
            raise ValueError("a tree reads outside its table")
        shape = len(self.outputs), 2 << DEPTH
        features, values = (part.reshape(shape) for part in (self.features.astype("u4"), self.values.astype("f4")))
        return _descend(table, self.outputs.astype(np.int64), features * np.uint32(_BLOCK), values)


@compiled
def _descend(table: Floats, outputs: Integers, offsets: Integers, values: Floats) -> Floats:
    scores = np.zeros((outputs.max() + 1, table.shape[1]))
    cells, nodes = np.zeros(2 * len(table) * _BLOCK, np.float32), np.zeros(_BLOCK, np.uint32)
    for first in range(0, table.shape[1], _BLOCK):
        size = min(_BLOCK, table.shape[1] - first)
        for column in range(len(table)):
            for row in range(size):
                cell = table[column, first + row]
                cells[2 * column * _BLOCK + row] = -np.inf if np.isnan(cell) else cell
                cells[(2 * column + 1) * _BLOCK + row] = np.inf if np.isnan(cell) else cell
        for tree in range(len(outputs)):
            offset, value, score = offsets[tree], values[tree], scores[outputs[tree], first:]
            nodes[:] = 1
            for _ in range(DEPTH):
                for row in range(size):
                    node = nodes[row]
                    nodes[row] = node + node + (cells[offset[node] + np.uint32(row)] > value[node])
            for row in range(size):
                score[row] += value[nodes[row]]
    return scores
