"""Sending training rows down one level of tests."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from logpond.interests.tree.columns import MISSING, Examples
from logpond.interests.tree.model import Flags, Floats, Ints
from logpond.interests.tree.segments import number_keys, ranges, run_starts, sums

# A row with a missing value goes down every branch, and a test of a cell has thousands. So a
# level has room for only this many fragments beyond its rows, which small tables never need.
SPARE_FRAGMENTS = 500_000
_GOLDEN_RATIO = 0.6180339887498949


@dataclass(frozen=True)
class Batch:
    """The rows, or weighted fragments of rows, at `size` nodes numbered from 0."""

    size: int
    node: Ints
    row: Ints
    weight: Floats

    @staticmethod
    def at_root(examples: Examples) -> Batch:
        rows = np.arange(len(examples.labels))
        return Batch(1, np.zeros_like(rows), rows, examples.weights)

    def only(self, nodes: Flags) -> Batch:
        """The part at the given nodes, which are numbered afresh."""
        if nodes.all():
            return self
        kept = np.flatnonzero(nodes[self.node])
        renumbered = np.cumsum(nodes) - 1
        return Batch(
            int(nodes.sum()), renumbered[self.node[kept]], self.row[kept], self.weight[kept]
        )

    def class_counts(self, examples: Examples) -> Floats:
        classes = len(examples.classes)
        keys = self.node * classes + examples.labels[self.row]
        return sums(keys, self.weight, self.size * classes).reshape(self.size, classes)


@dataclass(frozen=True)
class Branches:
    """The branches that some row took, in order of parent and outcome."""

    parent: Ints
    outcome: Ints  # a category's code; for a number, 0 up to the cut and 1 above it
    batch: Batch


def route(examples: Examples, batch: Batch, attribute: Ints, cut: Ints) -> Branches:
    """Apply each node's test: `attribute`, and for a number the last code that goes left."""
    is_number = examples.is_number[attribute]
    codes = examples.codes.ravel()[(attribute * len(examples.labels))[batch.node] + batch.row]
    outcome = np.where(is_number[batch.node], codes > cut[batch.node], codes)
    width = np.where(is_number, 2, examples.distinct[attribute])
    offset = np.cumsum(width) - width

    known = np.flatnonzero(codes != MISSING)
    slots, branch = number_keys((offset[batch.node] + outcome)[known], int(width.sum()))
    parent = np.searchsorted(offset, slots, side="right") - 1
    routed = Batch(len(slots), branch, batch.row[known], batch.weight[known])
    if len(known) < len(codes):
        room = len(examples.labels) + SPARE_FRAGMENTS - len(known)
        routed = _with_fragments(routed, parent, _entries(batch, codes == MISSING), room)
    return Branches(parent, slots - offset[parent], routed)


def _entries(batch: Batch, wanted: Flags) -> Batch:
    at = np.flatnonzero(wanted)
    return Batch(batch.size, batch.node[at], batch.row[at], batch.weight[at])


def _with_fragments(known: Batch, parent: Ints, missing: Batch, room: int) -> Batch:
    """Share out the rows with no value in proportion to the weight that each branch has."""
    weight = sums(known.node, known.weight, known.size)
    share = weight / sums(parent, weight, missing.size)[parent]
    fanout = np.bincount(parent, minlength=missing.size)
    wanted = fanout[missing.node]
    # When room is short, half of it is left for the levels below.
    allowed = wanted.max() if wanted.sum() <= room else max(1, room // (2 * len(wanted)))
    parts = [known, _divided(_entries(missing, wanted <= allowed), fanout, share)]
    if wanted.max() > allowed:
        parts.append(_sampled(_entries(missing, wanted > allowed), parent, share, allowed))
    return Batch(
        known.size,
        np.concatenate([part.node for part in parts]),
        np.concatenate([part.row for part in parts]),
        np.concatenate([part.weight for part in parts]),
    )


def _divided(missing: Batch, fanout: Ints, share: Floats) -> Batch:
    copies = fanout[missing.node]
    branch = ranges((np.cumsum(fanout) - fanout)[missing.node], copies)
    weight = np.repeat(missing.weight, copies) * share[branch]
    return Batch(len(share), branch, np.repeat(missing.row, copies), weight)


def _sampled(missing: Batch, parent: Ints, share: Floats, copies: int) -> Batch:
    """A few equal fragments a row, spread evenly so that each branch still gets its share."""
    # The shares of each parent add up to 1, so the n-th parent owns the stretch n .. n + 1.
    stretch = np.searchsorted(parent[run_starts(parent)], missing.node)
    phase = (np.arange(1, len(stretch) + 1) * _GOLDEN_RATIO) % 1
    within = np.clip((phase[:, None] + np.arange(copies)) / copies, 1e-7, 1 - 1e-7)
    branch = np.searchsorted(np.cumsum(share), (stretch[:, None] + within).ravel())
    weight = np.repeat(missing.weight / copies, copies)
    return Batch(len(share), branch, np.repeat(missing.row, copies), weight)
