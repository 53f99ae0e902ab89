"""Error-based pruning: a subtree gives way to a leaf, or to its own largest branch."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from logpond.interests.tree.columns import Examples
from logpond.interests.tree.growing import Draft, Level, misclassified
from logpond.interests.tree.model import Flags, Floats, Ints
from logpond.interests.tree.options import Options
from logpond.interests.tree.routing import Batch, Branches, route
from logpond.interests.tree.segments import first_best, sums
from logpond.interests.tree.splits import EPSILON

# The simpler tree wins even when it is expected to make this many more errors.
_SIMPLICITY = 0.1 + EPSILON
_COLLAPSE_SLACK = 1e-3
_NEW_LEAF = -1


def estimated_errors(counts: Floats, confidence: float) -> Floats:
    """The upper confidence limit on the errors of each node, were it a leaf."""
    weight, errors = np.maximum(counts.sum(axis=1), 1e-12), misclassified(counts)
    z = NormalDist().inv_cdf(1 - confidence)
    rate = np.minimum((np.maximum(errors, 1) + 0.5) / weight, 1)
    spread = z * np.sqrt(rate * (1 - rate) / weight + (z / (2 * weight)) ** 2)
    limit = weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)
    # The normal approximation fails below one error: interpolate from the exact limit for none.
    flawless = weight * (1 - confidence ** (1 / weight))
    few = flawless + errors * (np.maximum(limit, 1) - flawless)
    return np.asarray(np.where(errors < 1, few, limit))


def collapse(draft: Draft, levels: list[Level]) -> None:
    """Undo the subtrees that do no better than a leaf even on the training rows."""
    draft.nodes["errors"] = misclassified(draft.counts)
    for level in reversed(levels):
        below = draft.errors_below(level.nodes)
        useless = below >= draft.nodes["errors"][level.nodes] - _COLLAPSE_SLACK
        draft.make_leaves(level.nodes[useless])
        draft.nodes["errors"][level.nodes] = below


@dataclass(frozen=True)
class _Step:
    """One level of existing tests, applied to other rows than they were grown on."""

    batch: Batch
    attribute: Ints
    cut: Ints
    branches: Branches
    counts: Floats  # of each branch
    goes_on: Flags  # whether each branch leads to another test


@dataclass(frozen=True)
class Pruner:
    examples: Examples
    draft: Draft
    options: Options

    def prune(self, levels: list[Level]) -> None:
        """Work from the bottom up, using up `levels` so that their memory is freed."""
        while levels:
            self._prune_level(levels.pop())

    def _prune_level(self, level: Level) -> None:
        draft, nodes = self.draft, level.nodes
        children, _ = draft.children(nodes)
        leaves = children[~draft.is_test(children)]
        draft.nodes["errors"][leaves] = self._as_leaves(draft.counts[leaves])

        as_leaf = self._as_leaves(draft.counts[nodes])
        as_tree = np.where(draft.is_test(nodes), draft.errors_below(nodes), np.inf)
        as_branch = np.full(len(nodes), np.inf)
        largest = self._largest_children(nodes)
        # Raising a leaf is the same as becoming one.
        raisable = draft.is_test(nodes) & draft.is_test(largest) & self.options.raise_subtrees
        as_branch[raisable] = self._errors_if_raised(largest[raisable], level.batch.only(raisable))

        to_leaf = as_leaf <= np.minimum(as_tree, as_branch) + _SIMPLICITY
        to_branch = ~to_leaf & (as_branch <= as_tree + _SIMPLICITY)
        draft.make_leaves(nodes[to_leaf])
        draft.nodes["errors"][nodes] = np.where(to_leaf, as_leaf, as_tree)
        if to_branch.any():
            raised = self._raise(nodes[to_branch], largest[to_branch], level.batch.only(to_branch))
            self.prune(raised)

    def _as_leaves(self, counts: Floats) -> Floats:
        return estimated_errors(counts, self.options.confidence)

    def _largest_children(self, nodes: Ints) -> Ints:
        """Of equally large branches the last, as in J48. A leaf stands for itself."""
        children, parent = (each[::-1] for each in self.draft.children(nodes))
        best = first_best(self.draft.counts[children].sum(axis=1), parent, EPSILON)
        largest = nodes.copy()
        largest[parent[best]] = children[best]
        return largest

    def _errors_if_raised(self, subtrees: Ints, batch: Batch) -> Floats:
        errors, owner = np.zeros(batch.size), np.arange(batch.size)
        for step in self._replay(subtrees, batch):
            owner, ends = owner[step.branches.parent], ~step.goes_on
            errors += sums(owner[ends], self._as_leaves(step.counts[ends]), batch.size)
            owner = owner[step.goes_on]
        return errors

    def _raise(self, nodes: Ints, subtrees: Ints, batch: Batch) -> list[Level]:
        """Rebuild the subtrees in place of the nodes, now with all of the nodes' rows."""
        levels = []
        for step in self._replay(subtrees, batch):
            levels.append(Level(nodes, step.batch))
            children = self.draft.split(nodes, step.attribute, step.cut, step.branches, step.counts)
            nodes = children[step.goes_on]
        return levels

    def _replay(self, nodes: Ints, batch: Batch) -> Iterator[_Step]:
        while len(nodes):
            attribute, cut = self.draft.nodes["attribute"][nodes], self.draft.nodes["cut"][nodes]
            branches = route(self.examples, batch, attribute, cut)
            children = self._existing_children(nodes, branches)
            goes_on = (children != _NEW_LEAF) & self.draft.is_test(children)
            counts = branches.batch.class_counts(self.examples)
            yield _Step(batch, attribute, cut, branches, counts, goes_on)
            nodes, batch = children[goes_on], branches.batch.only(goes_on)

    def _existing_children(self, nodes: Ints, branches: Branches) -> Ints:
        """The child at the end of each branch. A category new to a test starts a new leaf."""
        children, parent = self.draft.children(nodes)
        width = len(self.examples.labels) + 1
        existing = parent * width + self.draft.nodes["outcome"][children]
        wanted = branches.parent * width + branches.outcome
        at = np.minimum(np.searchsorted(existing, wanted), len(existing) - 1)
        return np.where(existing[at] == wanted, children[at], _NEW_LEAF)
