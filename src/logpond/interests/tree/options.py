"""The settings of training."""

from dataclasses import dataclass

from logpond.base.errors import InputError
from logpond.interests.tree.model import MAX_DEPTH


@dataclass(frozen=True)
class Options:
    """The defaults are those of C4.5 and J48, which have no bounds on size."""

    min_leaf: float = 2.0
    """At least two branches of every test must carry this much weight."""
    confidence: float = 0.25
    """Lower values prune harder."""
    prune: bool = True
    raise_subtrees: bool = True
    discount_chance: bool = False
    """Not in C4.5: take from a category's gain what that many branches would gain on pure noise.

    Without it, a category of thousands of values outbids every real signal in mid-sized nodes.
    """
    max_leaves: int | None = None
    max_depth: int = MAX_DEPTH

    def __post_init__(self) -> None:
        if not self.min_leaf > 0:
            raise InputError(f"min_leaf must be above 0, not {self.min_leaf}.")
        if not 0 < self.confidence <= 0.5:
            raise InputError(f"confidence must be above 0 and at most 0.5, not {self.confidence}.")
        if self.max_leaves is not None and self.max_leaves < 1:
            raise InputError(f"max_leaves must be 1 or more, not {self.max_leaves}.")
        if not 1 <= self.max_depth <= MAX_DEPTH:
            raise InputError(f"max_depth must be from 1 to {MAX_DEPTH}, not {self.max_depth}.")


DEFAULTS = Options()

# For events with their context, scored in SQL, whose text grows with leaves times classes.
SQL_SIZED = Options(discount_chance=True, max_leaves=100, max_depth=16)
