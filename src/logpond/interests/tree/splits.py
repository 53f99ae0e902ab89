"""Choosing each node's test, by the rules of C4.5 release 8.

Information is kept in bits times weight, where it adds up over branches, and is divided by a
node's weight only at the end.
"""

from dataclasses import dataclass

import numpy as np

from logpond.interests.tree.columns import MISSING, Examples
from logpond.interests.tree.model import Flags, Floats, Ints
from logpond.interests.tree.options import Options
from logpond.interests.tree.routing import Batch
from logpond.interests.tree.segments import first_best, run_starts, running_sums, sum_by_key, sums

NO_TEST = -1
EPSILON = 1e-6
_AVERAGE_GAIN_SLACK = 1e-3
# An attribute with this many values a row is much like an id, and would inflate the average gain.
_MANY_VALUES = 0.3
# Each side of a threshold needs a tenth of the weight of an average class, but at most 25.
_SIDE_SHARE, _SIDE_CAP = 0.1, 25.0


@dataclass(frozen=True)
class _Tally:
    """One attribute's known values: the weight of each (node, code, label), in that order."""

    node: Ints
    code: Ints
    label: Ints
    weight: Floats
    last: Ints  # where each (node, code) ends
    counts: Floats  # nodes by classes
    known: Floats  # by node


@dataclass(frozen=True)
class _Offer:
    """One attribute's best test at each node."""

    valid: Flags
    gain: Floats
    branch_terms: Floats  # the sum of w log w over the branches
    cut: Ints


def choose_tests(examples: Examples, batch: Batch, options: Options) -> tuple[Ints, Ints]:
    """Each node's attribute, or NO_TEST, and for a number the last code that goes left."""
    shape = (len(examples.attributes), batch.size)
    valid, cuts = np.zeros(shape, dtype=np.bool_), np.zeros(shape, dtype=np.int64)
    gain, ratio = np.zeros(shape), np.zeros(shape)
    total = sums(batch.node, batch.weight, batch.size)
    labels = examples.labels[batch.row]
    for index in np.flatnonzero(examples.distinct > 1).tolist():
        tally = _tally(examples, index, batch, labels)
        if examples.is_number[index]:
            offer = _threshold_offer(tally, examples.values[index].to_numpy(), options.min_leaf)
        else:
            offer = _category_offer(tally, options)
        # Missing values count as one more branch.
        split_info = _xlogx(total) - offer.branch_terms - _xlogx(total - tally.known)
        valid[index], cuts[index], gain[index] = offer.valid, offer.cut, offer.gain / total
        np.divide(offer.gain, split_info, out=ratio[index], where=split_info > EPSILON)
    attribute = _best_attribute(examples, valid, gain, ratio)
    return attribute, cuts[attribute, np.arange(batch.size)]


def _best_attribute(examples: Examples, valid: Flags, gain: Floats, ratio: Floats) -> Ints:
    """The highest gain ratio among the tests of at least average gain."""
    ordinary = examples.is_number | (examples.distinct < _MANY_VALUES * examples.weights.sum())
    averaged = valid & ordinary[:, None] if ordinary.any() else valid
    average = (gain * averaged).sum(axis=0) / np.maximum(averaged.sum(axis=0), 1)
    ratio = np.where(valid & (gain >= average - _AVERAGE_GAIN_SLACK), ratio, 0.0)
    best = ratio.max(axis=0)
    first = (ratio >= best - EPSILON).argmax(axis=0)
    return np.where(averaged.any(axis=0) & (best > EPSILON), first, NO_TEST)


def _tally(examples: Examples, index: int, batch: Batch, labels: Ints) -> _Tally:
    classes, width = len(examples.classes), len(examples.values[index])
    codes = examples.codes[index][batch.row]
    keys, weight = (batch.node * width + codes) * classes + labels, batch.weight
    if not (known := codes != MISSING).all():
        keys, weight = keys[known], weight[known]
    keys, weight = sum_by_key(keys, weight, batch.size * width * classes)
    value = keys // classes
    node, label = value // width, keys - value * classes
    counts = sums(node * classes + label, weight, batch.size * classes).reshape(-1, classes)
    last = np.flatnonzero(np.roll(run_starts(value), -1))
    return _Tally(node, value - node * width, label, weight, last, counts, counts.sum(axis=1))


def _category_offer(tally: _Tally, options: Options) -> _Offer:
    size = len(tally.known)
    node = tally.node[tally.last]
    weight = np.diff(np.cumsum(tally.weight)[tally.last], prepend=0.0)
    branch_terms = sums(node, _xlogx(weight), size)
    before = _xlogx(tally.known) - _xlogx(tally.counts).sum(axis=1)
    after = branch_terms - sums(tally.node, _xlogx(tally.weight), size)
    gain = before - after
    valid = np.bincount(node[weight >= options.min_leaf - EPSILON], minlength=size) >= 2
    if options.discount_chance:
        # On noise, 2 ln 2 times the gain is chi-squared, whose mean is its degrees of freedom.
        freedom = (np.bincount(node, minlength=size) - 1) * ((tally.counts > 0).sum(axis=1) - 1)
        gain -= freedom / (2 * np.log(2))
        valid &= gain > EPSILON
    return _Offer(valid, gain, branch_terms, np.zeros(size, dtype=np.int64))


def _threshold_offer(tally: _Tally, values: Floats, min_leaf: float) -> _Offer:
    size, classes = tally.counts.shape
    side = np.maximum(min_leaf, np.minimum(_SIDE_SHARE * tally.known / classes, _SIDE_CAP))
    node = tally.node[tally.last]
    left = running_sums(tally.weight, tally.node)[tally.last]
    right = tally.known[node] - left
    allowed = np.flatnonzero(np.minimum(left, right) >= np.maximum(side - EPSILON, EPSILON)[node])
    node, at = node[allowed], tally.last[allowed]
    terms = _xlogx(left[allowed]) + _xlogx(right[allowed])
    gains = _xlogx(tally.known)[node] - terms + _class_term_changes(tally)[at]

    best = first_best(gains, node, EPSILON)
    chosen, at = node[best], at[best]
    gain, branch_terms, cut = np.zeros(size), np.zeros(size), np.zeros(size, dtype=np.int64)
    # The MDL correction: the gain pays for naming one threshold among the candidates.
    gain[chosen] = gains[best] - np.log2(np.bincount(node)[chosen])
    branch_terms[chosen] = terms[best]
    cut[chosen] = _cut_between(values, tally.code[at], tally.code[at + 1])
    return _Offer(gain > EPSILON, gain, branch_terms, cut)


def _class_term_changes(tally: _Tally) -> Floats:
    """How the sum of w log w over both sides' classes has changed, once each entry has gone left.

    An entry alters only its own class's two terms, so the cost does not grow with the classes.
    """
    classes = tally.counts.shape[1]
    order = np.argsort(tally.label.astype(np.min_scalar_type(classes)), kind="stable")
    run = (tally.node * classes + tally.label)[order]
    whole = tally.counts.ravel()[run]
    left = running_sums(tally.weight[order], run)
    terms = _xlogx(left) + _xlogx(whole - left)
    previous = np.roll(terms, 1)
    starts = np.flatnonzero(run_starts(run))
    previous[starts] = _xlogx(whole[starts])
    changes = np.empty_like(terms)
    changes[order] = terms - previous
    return running_sums(changes, tally.node)


def _cut_between(values: Floats, below: Ints, above: Ints) -> Ints:
    """The largest training value up to the midpoint, so that a rule quotes a real value."""
    low, high = values[below], values[above]
    # The nudge keeps a value that is the midpoint in decimal but a hair above it in binary.
    middle = low / 2 + high / 2 + (high / 2 - low / 2) * 1e-9
    return np.clip(np.searchsorted(values, middle, side="right") - 1, below, above - 1)


def _xlogx(weight: Floats) -> Floats:
    terms = np.maximum(weight, 1e-300)
    np.log2(terms, out=terms)
    terms *= weight
    return terms
