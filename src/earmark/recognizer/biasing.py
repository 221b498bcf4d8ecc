"""Favouring a vocabulary's terms in the beam search.

The terms' letters form a tree, without capitals or spaces, so a term is recognised however it is split into
tokens. A hypothesis earns a term's bonus only once it has written the whole term. Until then it holds a promise, which
keeps it in the beam but never enters the word graph.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import exp

import numpy as np

from earmark.recognizer.tokens import TokenTable
from earmark.text.lexicon import Lexicon
from earmark.units import Floats, Integers

_PROMISE_A_LETTER, _FREE_LETTERS = 1.5, 1

_Spelling = tuple[str, tuple[str, ...], float]
"""A term's letters, its parts and its bonus."""


class _Branch:
    """The first `depth` letters of one or more terms. It grows its own branches only if a hypothesis reaches it."""

    def __init__(self, terms: Sequence[_Spelling], depth: int) -> None:
        self._terms, self._depth = terms, depth
        self.promise = max(0.0, min(max((t[2] for t in terms), default=0), _PROMISE_A_LETTER * (depth - _FREE_LETTERS)))
        self.bonus = max((bonus for letters, _, bonus in terms if len(letters) == depth), default=0.0)
        """What the term that ends here earns."""
        self.joint = any(depth in accumulate(map(len, parts[:-1])) for _, parts, _ in terms if parts[1:])
        """Whether a term has a space, a hyphen or an apostrophe here."""
        self._letters: dict[str, _Branch] | None = None

    @property
    def letters(self) -> dict[str, "_Branch"]:
        if self._letters is None:
            groups = defaultdict[str, list[_Spelling]](list)
            for term in self._terms:
                groups[term[0][self._depth : self._depth + 1]].append(term)
            self._letters = {letter: _Branch(own, self._depth + 1) for letter, own in groups.items() if letter}
        return self._letters


class TermTree:
    def __init__(self, token_table: TokenTable, bonuses: Iterable[tuple[tuple[str, ...], float]]) -> None:
        """Each term is given as its parts, of small letters and digits, with its bonus as a log-probability."""
        self.token_table = token_table
        self.root = _Branch([("".join(parts), parts, bonus) for parts, bonus in bonuses], 0)
        self._known: dict[tuple[tuple[_Branch, ...], float], TermProgress] = {}
        self.start = self.progress((self.root,), 0.0)

    def progress(self, branches: tuple[_Branch, ...], earned: float) -> "TermProgress":
        return self._known.get(key := (branches, earned)) or self._known.setdefault(key, TermProgress(self, *key))

    def tokens_from(self, branch: _Branch, *, opening: bool, written: str = "") -> Iterator[int]:
        """Yield the tokens whose letters go down from a branch, among those that open a word or those that do not."""
        for letter, child in branch.letters.items():
            if (tokens := self.token_table.by_letters.get((opening, written + letter))) is not None:
                yield from tokens
                yield from self.tokens_from(child, opening=opening, written=written + letter)

    @cached_property
    def openings(self) -> Floats:
        """For each token, the odds that it is promised as the first token of a term, which are 1 if it is not one."""
        odds = np.ones(self.token_table.blank + 1, np.float32)
        for token in self.tokens_from(self.root, opening=True):
            odds[token] = exp(self.start.after(token).promise)
        return odds


@lru_cache(maxsize=8)
def term_tree(token_table: TokenTable, lexicon: Lexicon | None) -> TermTree:
    return TermTree(token_table, lexicon.bonuses.items() if lexicon else ())


class TermProgress:
    """How far a hypothesis has got in writing terms. It may be inside several, which began at different words."""

    def __init__(self, tree: TermTree, branches: tuple[_Branch, ...], earned: float) -> None:
        self.tree, self._branches = tree, branches
        self.bonus = max([earned, *(branch.bonus for branch in branches)])
        """What the hypothesis earns if its word ends here."""
        self.promise = max([earned, *(branch.promise for branch in branches)])
        self._earned = earned
        self._after: dict[int, TermProgress] = {}

    @cached_property
    def next_word(self) -> "TermProgress":
        return self.tree.progress(self._past_joint(self._branches), 0.0)

    def _past_joint(self, branches: Iterable[_Branch]) -> tuple[_Branch, ...]:
        return (*(branch for branch in branches if branch.joint), self.tree.root)

    def after(self, token: int) -> "TermProgress":
        """A term may begin after an apostrophe, as in `d'Artagnan`, and end before one, as in `Monro's`."""
        if token not in self._after:
            table = self.tree.token_table
            before = self.next_word if table.opens_word[token] else self
            branches, earned = before._branches, before._earned
            for letter in table.texts[token].lower():
                if letter.isalnum():
                    branches = tuple(branch.letters[letter] for branch in branches if letter in branch.letters)
                else:
                    branches, earned = self._past_joint(branches), max([earned, *(b.bonus for b in branches)])
            self._after[token] = self.tree.progress(branches, earned)
        return self._after[token]

    @cached_property
    def wanted(self) -> tuple[Integers, Floats]:
        """The blank and the tokens that go on with a term, and the odds that each is promised."""
        tree = self.tree
        tokens = {token for branch in self._branches for token in tree.tokens_from(branch, opening=False)}
        tokens |= {token for each in self._branches if each.joint for token in tree.tokens_from(each, opening=True)}
        promises = {token: self.after(token).promise for token in (*sorted(tokens), tree.token_table.blank)}
        promised = {token: promise for token, promise in promises.items() if promise}
        return np.array([*promised], int), np.exp([*promised.values()])
