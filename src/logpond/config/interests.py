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
    thin_within: Duration = Field(timedelta(seconds=2), le=timedelta(days=1))
    sensitive: OneOrMany = ("health", "religion", "politics", "sexuality", "adult")
    bytes_weight: float = Field(0.5, ge=0, le=1)

    sample_per_day: int = Field(20_000, ge=1)
    training_days: int = Field(28, ge=1, le=LONGEST_WINDOW)
    train_every: Duration = Field(timedelta(days=7), ge=timedelta(minutes=1))
    max_leaves: int = Field(200, ge=1, le=1000)
    min_leaf: int = Field(20, ge=1)
    spread_missing: bool = False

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
