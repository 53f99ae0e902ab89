"""Reading a window of published days, as the opt-out list and the settings allow it now."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from logpond.base.bundled import DBT_PROJECT
from logpond.base.days import describe, parse_day, shift
from logpond.base.errors import LogpondError, SettingsError
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import load_days
from logpond.config.interests import LONGEST_WINDOW
from logpond.config.project import HasSettings
from logpond.interests.subscribers import keys_of, opted_out
from logpond.warehouse.engine import HasWarehouse, Rows
from logpond.warehouse.quoting import quoting_for

log = logging.getLogger(__name__)

QUERIES = Path(__file__).parent / "queries"


class TooLittleDataError(LogpondError):
    """Nothing is wrong, but the warehouse does not hold enough yet."""


@dataclass(frozen=True)
class Window:
    first: str
    last: str

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


def window_of(project: HasCatalog, days: int, last: str | None = None) -> Window:
    """`days` calendar days that end on `last`, or else on the newest published day."""
    if not project.settings.interests.enabled:
        raise SettingsError("Interests are switched off. Set 'interests.enabled' to true.")
    if not 1 <= days <= LONGEST_WINDOW:
        raise SettingsError(f"A window has 1 to {LONGEST_WINDOW} days, not {days}.")
    last = None if last is None else parse_day(last)
    with project.catalog.read() as db:
        known = [day for day in load_days(db).values() if day.dataset == "http"]
    published = [day.dt for day in known if day.publication]
    if not published:
        raise TooLittleDataError(
            "No day of web traffic is published yet. Start with `logpond run`."
        )
    last = last or max(published)
    if last < min(published) or not any(shift(last, -days) < dt <= last for dt in published):
        raise TooLittleDataError(
            f"Nothing is published in the {days} day(s) up to {last}. "
            f"There are {describe(published)}."
        )
    window = Window(shift(last, 1 - days), last)
    if absent := [d.dt for d in known if not d.publication and window.first <= d.dt <= last]:
        log.warning("Not published, and so left out: %s.", describe(absent))
    return window


def thinning(project: HasSettings) -> dict[str, Any]:
    """What decides which requests are visits, in a build and in a query alike."""
    return {
        "thin_seconds": f"{project.settings.interests.thin_within.total_seconds():.6f}",
        "sources_with_devices": [
            name
            for name, source in project.sources.items()
            if "device_id" in source.format.supplied
        ],
    }


def render(project: HasSettings, name: str, window: Window, **values: Any) -> str:
    """A query from `queries/`. Text enters it only through the filter `literal`."""
    loader = FileSystemLoader([QUERIES, DBT_PROJECT / "macros"])
    templates = Environment(loader=loader, undefined=StrictUndefined)
    templates.filters["literal"] = quoting_for(project.settings.engine).text
    settings = project.settings.interests
    return templates.get_template(name).render(window=window, settings=settings, **values)


@contextmanager
def permitted_rows(
    project: HasWarehouse, name: str, window: Window, **values: Any
) -> Iterator[Rows]:
    """A query's rows, less those whose first column is someone who has opted out by now."""
    refused = opted_out(project)

    # A day that landed before `country` was set holds its numbers in another spelling.
    @lru_cache(maxsize=100_000)
    def is_permitted(subscriber: str) -> bool:
        return not refused or refused.isdisjoint(keys_of(subscriber, project.numbering))

    with project.engine.query(render(project, name, window, **values)) as result:
        yield Rows(result.columns, (row for row in result.rows if is_permitted(row[0])))
