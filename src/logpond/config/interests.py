"""How subscribers' interests are worked out."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Self

from pydantic import Field, field_validator, model_validator

from logpond.config.section import Duration, Section
from logpond.config.sources import OneOrMany

LONGEST_WINDOW = 90
MOST_EXAMPLES = 2_000_000
_LEVELS = str.maketrans(">:|.", "////", " ")


class InterestSettings(Section):
    enabled: bool = True
    """With `false`, the interest marts stay empty, which saves a sort of each day's requests."""
    thin_within: Duration = Field(timedelta(seconds=2), le=timedelta(days=1))
    """A request that follows the subscriber's previous one by this much or less does not count as a
    new visit."""
    sensitive: OneOrMany = ("health", "religion", "politics", "sexuality", "adult")
    """Categories that are never put in a profile. A name also covers its levels, so `health` covers
    `health/clinics`. Your list replaces the default one."""
    bytes_weight: float = Field(0.5, ge=0, le=1)
    """How much bytes count in an interest's score: 0 scores by visits alone, and 1 by bytes
    alone."""

    sample_per_day: int = Field(20_000, ge=1)
    """About how many of a day's requests are sampled to train the decision tree."""
    training_days: int = Field(28, ge=1, le=LONGEST_WINDOW)
    """How many days the tree is trained on. Multiplied by `sample_per_day`, it must not exceed
    2,000,000."""
    train_every: Duration = Field(timedelta(days=7), ge=timedelta(minutes=1))
    """How often the DAG `logpond_interests` trains the tree."""
    max_leaves: int = Field(200, ge=1, le=1000)
    """The most leaves that the tree may have."""
    min_leaf: int = Field(20, ge=1)
    """The tree makes a split only if two of its branches have at least this many visits."""
    spread_missing: bool = False
    """Whether a missing value is spread over the branches with fractional weights. By default it
    counts as the value `unknown`, which gives much shorter SQL."""

    @field_validator("sensitive")
    @classmethod
    def _in_lower_case(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        # `sensitive: health, adult` is one string to YAML, and must not protect nothing.
        names = {name for each in given for name in (each, *each.split(","))}
        return tuple(sorted({name.strip().lower() for name in names} - {""}))

    @model_validator(mode="after")
    def _check_sample(self) -> Self:
        if self.sample_per_day * self.training_days > MOST_EXAMPLES:
            raise ValueError(
                f"sample_per_day times training_days is over {MOST_EXAMPLES:,}. Lower one of them."
            )
        return self


def is_sensitive(category: str, names: Iterable[str]) -> bool:
    """Whether one of `names` is the category or one of its levels, as in health/clinics.

    The dbt macro `is_among` says the same in SQL.
    """
    return any(_path(name) in _path(category) for name in names)


def _path(category: str) -> str:
    return f"/{category.lower().translate(_LEVELS)}/"
