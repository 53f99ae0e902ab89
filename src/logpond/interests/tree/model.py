"""A trained tree: what prediction, storage, printing and SQL all read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

# Code that walks a tree recurses, and so do JSON and SQL parsers.
MAX_DEPTH = 64

# Scores are compared in whole billionths, so that the order in which an engine adds
# floating-point numbers cannot break a tie. The first class wins one.
SCORE_SCALE = 1e9


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Literal["number", "category"]


@dataclass(frozen=True)
class Node:
    """A leaf, or a test of one attribute. `counts` is the training weight of each class.

    A test of a number has two children: at most `threshold`, and above it. A test of a category
    has a child for each of `values`, and then one leaf for any other value.
    """

    counts: tuple[float, ...]
    attribute: str | None = None
    threshold: float | None = None
    values: tuple[str, ...] = ()
    children: tuple[Node, ...] = ()

    @property
    def weight(self) -> float:
        return sum(self.counts)

    @property
    def depth(self) -> int:
        return max((child.depth + 1 for child in self.children), default=0)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def probabilities(self, parent: Node | None = None) -> Floats:
        """Class shares. A branch that no training row took answers as its parent does."""
        source = parent if parent is not None and self.weight == 0 else self
        return np.array(source.counts) / source.weight

    def shares(self) -> list[float]:
        """How a row whose value is missing is divided among the children."""
        total = sum(child.weight for child in self.children)
        return [child.weight / total for child in self.children]


@dataclass(frozen=True)
class Tree:
    """`attributes` holds only those that the tree tests: scoring needs no others."""

    target: str
    classes: tuple[str, ...]
    attributes: tuple[Attribute, ...]
    root: Node

    @property
    def leaves(self) -> int:
        return sum(not node.children for node in self.root.walk())

    @property
    def depth(self) -> int:
        return self.root.depth


def winners(scores: Floats) -> Ints:
    """The index of the best class along the last axis."""
    return np.asarray(np.floor(scores * SCORE_SCALE + 0.5).argmax(axis=-1))
