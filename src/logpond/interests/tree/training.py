"""From a data frame to a finished tree."""

import polars as pl
from numpy.typing import ArrayLike

from logpond.interests.tree.columns import Examples, encode
from logpond.interests.tree.growing import ROOT, Draft, grow
from logpond.interests.tree.model import Node, Tree
from logpond.interests.tree.options import DEFAULTS, Options
from logpond.interests.tree.pruning import Pruner, collapse
from logpond.interests.tree.trimming import trim


def train(
    frame: pl.DataFrame,
    target: str,
    options: Options = DEFAULTS,
    *,
    weights: ArrayLike | None = None,
) -> Tree:
    """Learn `target` from all the other columns.

    Numbers and booleans get thresholds, and text gets a branch a value. Null and NaN are missing.
    A row of weight 3 counts as three rows; one with no target is left out.
    """
    examples = encode(frame, target, weights)
    draft, levels = grow(examples, options)
    collapse(draft, levels)
    if options.prune:
        Pruner(examples, draft, options).prune(levels)
    pooled: frozenset[int] = frozenset()
    if options.max_leaves is not None:
        pooled = trim(examples, draft, options.max_leaves, options.confidence)
    root = _finished(examples, draft, pooled, ROOT)
    tested = {node.attribute for node in root.walk()}
    attributes = tuple(each for each in examples.attributes if each.name in tested)
    return Tree(target, examples.classes, attributes, root)


def _finished(examples: Examples, draft: Draft, pooled: frozenset[int], index: int) -> Node:
    counts, node = tuple(draft.counts[index].tolist()), draft.nodes[index]
    if not node["fanout"]:
        return Node(counts)
    attribute, values = examples.attributes[node["attribute"]], examples.values[node["attribute"]]
    branches = range(node["first_child"], node["first_child"] + node["fanout"])
    kept = [each for each in branches if each not in pooled]
    children = tuple(_finished(examples, draft, pooled, each) for each in kept)
    if attribute.kind == "number":
        return Node(counts, attribute.name, threshold=values[int(node["cut"])], children=children)
    pool = draft.counts[[each for each in branches if each in pooled]].sum(axis=0)
    named = tuple(values[code] for code in draft.nodes["outcome"][kept].tolist())
    other = Node(tuple(pool.tolist()))
    return Node(counts, attribute.name, values=named, children=(*children, other))
