"""Profiles over a window of days, and the audiences that are drawn from them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple, TextIO

from logpond.base.errors import SettingsError, suggest
from logpond.base.sheets import write_sheet
from logpond.config.interests import is_sensitive
from logpond.interests.subscribers import keys_of, subscriber_key
from logpond.interests.window import Window, permitted_rows, render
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
    category: str = ""
    region: str = ""
    min_visits: int = 1
    observed_only: bool = False


def profiles(
    project: HasWarehouse, window: Window, subscriber: str | None = None
) -> AbstractContextManager[Rows]:
    """One subscriber's interests or everyone's, strongest first, in the columns of `Member`."""
    keys = [] if subscriber is None else sorted(keys_of(subscriber.strip(), project.numbering))
    return permitted_rows(project, "profiles.sql", window, keys=keys, **asdict(Criteria()))


def select_audience(
    project: HasWarehouse, window: Window, criteria: Criteria, top: int | None = None
) -> list[Member]:
    """The subscribers with an interest in a category, strongest first."""
    category, region = criteria.category.strip().lower(), criteria.region.strip().lower()
    if not category:
        raise SettingsError("Name a category, as in `logpond audience video`.")
    if is_sensitive(category, project.settings.interests.sensitive):
        raise SettingsError(
            f"'{category}' is a sensitive category ('interests.sensitive'), and has no audience."
        )
    values = asdict(criteria) | {"category": category, "region": region}
    with permitted_rows(project, "profiles.sql", window, keys=[], **values) as result:
        members = [Member(*row) for row in islice(result.rows, top)]
    if not members:
        _refuse_unknown_names(project, window, category, region)
    return members


def _refuse_unknown_names(
    project: HasWarehouse, window: Window, category: str, region: str
) -> None:
    with project.engine.query(render(project, "categories.sql", window)) as result:
        found = list(result.rows)
    sensitive = project.settings.interests.sensitive
    categories = {row[0] for row in found if not is_sensitive(row[0], sensitive)}
    regions = {row[1] for row in found if row[1]}
    for kind, name, known in (("category", category, categories), ("region", region, regions)):
        if name and name not in known:
            raise SettingsError(f"{window} has no {kind} '{name}'. {suggest(name, known)}")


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
