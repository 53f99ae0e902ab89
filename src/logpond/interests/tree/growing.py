"""Growing a tree a level at a time, so that Python runs per level and never per node."""

from dataclasses import dataclass

import numpy as np

from logpond.interests.tree.columns import Examples
from logpond.interests.tree.model import Flags, Floats, Ints
from logpond.interests.tree.options import Options
from logpond.interests.tree.routing import Batch, Branches, route
from logpond.interests.tree.segments import ranges, sums
from logpond.interests.tree.splits import EPSILON, NO_TEST, choose_tests

ROOT = 0
_NODE = np.dtype(
    [
        ("attribute", np.int64),
        ("cut", np.int64),
        ("first_child", np.int64),
        ("fanout", np.int64),
        ("outcome", np.int64),
        ("errors", np.float64),
    ]
)


class Draft:
    """A tree under construction, as arrays indexed by node. Siblings lie side by side."""

    def __init__(self, root_counts: Floats) -> None:
        self.nodes = np.zeros(1, dtype=_NODE)
        self.counts = root_counts
        self._used = 1

    def is_test(self, nodes: Ints) -> Flags:
        return np.asarray(self.nodes["fanout"][nodes] > 0)

    def make_leaves(self, nodes: Ints) -> None:
        self.nodes["fanout"][nodes] = 0

    def children(self, nodes: Ints) -> tuple[Ints, Ints]:
        """All the children, and for each the place of its parent in `nodes`."""
        fanout = self.nodes["fanout"][nodes]
        parent = np.repeat(np.arange(len(nodes)), fanout)
        return ranges(self.nodes["first_child"][nodes], fanout), parent

    def errors_below(self, nodes: Ints) -> Floats:
        children, parent = self.children(nodes)
        return sums(parent, self.nodes["errors"][children], len(nodes))

    def split(
        self, nodes: Ints, attribute: Ints, cut: Ints, branches: Branches, counts: Floats
    ) -> Ints:
        """Give the nodes these tests, in place of any they had. Returns the new leaves."""
        children = self._allocate(len(counts))
        fanout = np.bincount(branches.parent, minlength=len(nodes))
        self.nodes["attribute"][nodes] = attribute
        self.nodes["cut"][nodes] = cut
        self.nodes["first_child"][nodes] = self._used - len(counts) + np.cumsum(fanout) - fanout
        # A test moved onto sampled fragments can be left with one outcome, and decides nothing.
        self.nodes["fanout"][nodes] = np.where(fanout > 1, fanout, 0)
        self.nodes["outcome"][children] = branches.outcome
        self.counts[children] = counts
        return children

    def _allocate(self, count: int) -> Ints:
        self._used += count
        if self._used > len(self.nodes):
            self.nodes = np.concatenate([self.nodes, np.zeros(self._used, dtype=_NODE)])
            self.counts = np.pad(self.counts, ((0, self._used), (0, 0)))
        return np.arange(self._used - count, self._used)


@dataclass(frozen=True)
class Level:
    """The nodes of one depth that were given a test, and their rows, which pruning needs again."""

    nodes: Ints
    batch: Batch


def misclassified(counts: Floats) -> Floats:
    """The weight outside each node's majority class."""
    return np.asarray(counts.sum(axis=1) - counts.max(axis=1))


def grow(examples: Examples, options: Options) -> tuple[Draft, list[Level]]:
    batch = Batch.at_root(examples)
    nodes, counts = np.array([ROOT]), batch.class_counts(examples)
    draft = Draft(counts)
    levels: list[Level] = []
    while examples.attributes and len(levels) < options.max_depth:
        large = counts.sum(axis=1) >= 2 * options.min_leaf - EPSILON
        mixed = large & (misclassified(counts) > EPSILON)
        nodes, batch = nodes[mixed], batch.only(mixed)
        attribute, cut = choose_tests(examples, batch, options)
        tested = attribute != NO_TEST
        if not tested.any():
            break
        level = Level(nodes[tested], batch.only(tested))
        levels.append(level)
        branches = route(examples, level.batch, attribute[tested], cut[tested])
        batch, counts = branches.batch, branches.batch.class_counts(examples)
        nodes = draft.split(level.nodes, attribute[tested], cut[tested], branches, counts)
    return draft, levels
