"""Cutting a tree down to a number of leaves.

Every leaf is charged a price in errors, and the price is raised until the cheapest tree fits. A
test of a category may keep its most useful values and pool the rest as "any other value", so a
test of thousands of cells is not all or nothing.
"""

from dataclasses import dataclass

import numpy as np

from logpond.interests.tree.columns import Examples
from logpond.interests.tree.growing import ROOT, Draft, misclassified
from logpond.interests.tree.model import Flags, Floats, Ints
from logpond.interests.tree.pruning import estimated_errors
from logpond.interests.tree.segments import sums
from logpond.interests.tree.splits import EPSILON

_BISECTIONS = 50


@dataclass(frozen=True)
class _Tier:
    """All the nodes of one depth."""

    nodes: Ints
    parent: Ints  # place in the tier above
    as_leaf: Floats
    if_pooled: Floats  # infinite for the branches of a number, which cannot be pooled
    has_pool: Flags


@dataclass(frozen=True)
class _Plan:
    leaves: int
    cut_back: Ints
    pooled: Ints


def trim(examples: Examples, draft: Draft, max_leaves: int, confidence: float) -> frozenset[int]:
    """Turn the least useful tests into leaves. Returns the branches that are to be pooled."""
    tiers = _tiers(examples, draft, confidence)
    if sum((~draft.is_test(t.nodes)).sum() + t.has_pool.sum() for t in tiers) <= max_leaves:
        return frozenset()
    too_low, enough = 0.0, float(draft.counts[ROOT].sum())
    for _ in range(_BISECTIONS):
        price = (too_low + enough) / 2
        if _cheapest(tiers, price).leaves <= max_leaves:
            enough = price
        else:
            too_low = price
    plan = _cheapest(tiers, enough)
    draft.make_leaves(plan.cut_back)
    return frozenset(plan.pooled.tolist())


def _tiers(examples: Examples, draft: Draft, confidence: float) -> list[_Tier]:
    tiers = []
    nodes, parent, if_pooled = np.array([ROOT]), np.array([0]), np.array([np.inf])
    is_category = np.append(~examples.is_number, False)
    while len(nodes):
        counts = draft.counts[nodes]
        as_leaf = estimated_errors(counts, confidence)
        has_pool = draft.is_test(nodes) & is_category[draft.nodes["attribute"][nodes]]
        tiers.append(_Tier(nodes, parent, as_leaf, if_pooled, has_pool))

        # A pooled branch is costed as a part of its parent: that class, and that pessimism.
        pessimism = (as_leaf - misclassified(counts)) / counts.sum(axis=1)
        nodes, parent = draft.children(nodes)
        right = draft.counts[nodes, counts.argmax(axis=1)[parent]]
        errors = draft.counts[nodes].sum(axis=1) * (1 + pessimism[parent]) - right
        if_pooled = np.where(has_pool[parent], errors, np.inf)
    return tiers


def _cheapest(tiers: list[_Tier], price: float) -> _Plan:
    parent, cost, leaves = np.zeros(0, dtype=np.int64), np.zeros(0), np.zeros(0)
    cut_back, pooled = [], []
    for tier in reversed(tiers):
        size = len(tier.nodes)
        # Slightly unequal prices let equally useful branches go one by one, not all together.
        prices = price * (1 + np.linspace(0, 1e-3, size))
        leaves = sums(parent, leaves, size) + tier.has_pool
        as_test = sums(parent, cost, size) + prices * tier.has_pool
        stays = (leaves > 1) & (as_test < tier.as_leaf + prices - EPSILON)
        cost = np.where(stays, as_test, tier.as_leaf + prices)
        pools = tier.if_pooled <= cost
        cost = np.minimum(cost, tier.if_pooled)
        leaves = np.where(pools, 0.0, np.where(stays, leaves, 1.0))
        parent = tier.parent
        cut_back.append(tier.nodes[~stays])
        pooled.append(tier.nodes[pools])
    return _Plan(int(leaves[0]), np.concatenate(cut_back), np.concatenate(pooled))
