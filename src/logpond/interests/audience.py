"""Profiles over a window of days, and the audiences that are drawn from them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple, TextIO

from logpond.base.errors import SettingsError
from logpond.base.sheets import write_sheet
from logpond.interests.expression import CATEGORY, Expression, Term, matches
from logpond.interests.names import Names
from logpond.interests.subscribers import keys_of, subscriber_key
from logpond.interests.tallies import tallies
from logpond.interests.window import Window, permitted_rows
from logpond.warehouse.engine import HasWarehouse, Rows


class Member(NamedTuple):
    subscriber: str
    category: str
    score: float
    visits: int
    predicted_visits: int
    total_bytes: int


@dataclass(frozen=True)
class Criteria:
    # A category, or an expression over categories and topics.
    category: str = ""
    region: str = ""
    min_visits: int = 1
    observed_only: bool = False
    # Take a number's spellings as one person for a lone category too, as an expression does.
    merge_spellings: bool = False


def profiles(
    project: HasWarehouse, window: Window, subscriber: str | None = None
) -> AbstractContextManager[Rows]:
    """One subscriber's interests or everyone's, strongest first, in the columns of `Member`."""
    keys = [] if subscriber is None else sorted(keys_of(subscriber.strip(), project.numbering))
    return permitted_rows(project, "profiles.sql", window, keys=keys, **asdict(Criteria()))


def select_audience(
    project: HasWarehouse, window: Window, criteria: Criteria, top: int | None = None
) -> list[Member]:
    """The subscribers who match a category or an expression, strongest first."""
    if not (text := criteria.category.strip()):
        raise SettingsError("Name a category, as in `logpond audience video`.")
    criteria = replace(criteria, category=text.lower(), region=criteria.region.strip().lower())
    names = Names(project, window)
    expression = names.expression(text)
    names.require_region(criteria.region)
    if isinstance(expression, Term) and expression.kind == CATEGORY:
        criteria = replace(criteria, category=expression.name)
        if not criteria.merge_spellings:
            return _in_category(project, window, criteria, top)
    members = _matching(project, window, criteria, expression)
    return sorted(members, key=lambda m: (-m.score, -m.visits, m.subscriber))[:top]


def _in_category(
    project: HasWarehouse, window: Window, criteria: Criteria, top: int | None
) -> list[Member]:
    with permitted_rows(project, "profiles.sql", window, keys=[], **asdict(criteria)) as result:
        return [Member(*row) for row in islice(result.rows, top)]


def _matching(
    project: HasWarehouse, window: Window, criteria: Criteria, expression: Expression
) -> list[Member]:
    weight = project.settings.interests.bytes_weight
    everyone = tallies(
        project, window, expression, region=criteria.region, observed_only=criteria.observed_only
    )
    return [
        Member(
            tally.subscriber,
            criteria.category,
            tally.score(weight),
            tally.visits,
            tally.predicted_visits,
            tally.total_bytes,
        )
        for tally in everyone
        if matches(expression, tally.by_term, criteria.min_visits)
    ]


def hold_out(
    members: Sequence[Member], share: float, seed: int | None = None
) -> tuple[list[Member], list[Member]]:
    """The campaign group, and a control group drawn at random from the same audience."""
    people = sorted({subscriber_key(member.subscriber) for member in members})
    size = round(len(people) * share)
    if share and people and not 0 < size < len(people):
        raise SettingsError(
            f"A control share of {share} leaves one group of these {len(people)} people empty. "
            "Change --control, or widen the audience."
        )
    drawn = set(Random(seed).sample(people, size))
    return (
        [member for member in members if subscriber_key(member.subscriber) not in drawn],
        [member for member in members if subscriber_key(member.subscriber) in drawn],
    )


def control_file(audience: Path) -> Path:
    """A file of its own, so that sending to the whole audience file cannot spoil the test."""
    return audience.with_name(f"{audience.stem}.control{audience.suffix}")


def write_members(out: TextIO, members: Iterable[Member]) -> None:
    rows = ((_dialled(m.subscriber), m.category, round(m.score, 6), *m[3:]) for m in members)
    write_sheet(out, Member._fields, rows)


def _dialled(subscriber: str) -> object:
    return _PhoneNumber(subscriber) if re.fullmatch(r"\+[0-9]+", subscriber) else subscriber


@dataclass(frozen=True)
class _PhoneNumber:
    """It is no formula, and the apostrophe that guards other text would stop it being dialled."""

    text: str

    def __str__(self) -> str:
        return self.text
