"""Group-wise array operations, with which all the nodes of a level are handled at once."""

import numpy as np

from logpond.interests.tree.model import Flags, Floats, Ints

# Up to this many possible keys for each actual one, counting into a table beats sorting.
_TABLE_FACTOR = 6


def sums(groups: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def run_starts(keys: Ints) -> Flags:
    """True where a run of equal keys begins."""
    starts = np.ones(len(keys), dtype=np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts


def number_keys(keys: Ints, space: int) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them. Keys are below `space`."""
    if space > _TABLE_FACTOR * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(space, dtype=np.bool_)
    present[keys] = True
    distinct = np.flatnonzero(present)
    place = np.empty(space, dtype=np.int64)
    place[distinct] = np.arange(len(distinct))
    return distinct, place[keys]


def sum_by_key(keys: Ints, weights: Floats, space: int) -> tuple[Ints, Floats]:
    """The distinct keys in order, and the sum of each one's positive weights."""
    if space > _TABLE_FACTOR * len(keys):
        order = np.argsort(keys)
        keys = keys[order]
        starts = np.flatnonzero(run_starts(keys))
        return keys[starts], np.add.reduceat(weights[order], starts)
    totals = sums(keys, weights, space)
    distinct = np.flatnonzero(totals > 0)
    return distinct, totals[distinct]


def running_sums(values: Floats, runs: Ints) -> Floats:
    """Cumulative sums that start afresh with each run of equal `runs`."""
    total = np.cumsum(values)
    starts = np.flatnonzero(run_starts(runs))
    before = total[starts] - values[starts]
    return total - np.repeat(before, np.diff(starts, append=len(values)))


def first_best(values: Floats, runs: Ints, tolerance: float) -> Ints:
    """For each run, the index of the first value within `tolerance` of the run's largest."""
    starts = np.flatnonzero(run_starts(runs))
    best = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(values)))
    near = np.flatnonzero(values >= best - tolerance)
    return near[run_starts(runs[near])]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start .. start + length`, end to end."""
    offsets = np.cumsum(lengths) - lengths
    return np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())
