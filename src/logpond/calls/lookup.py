"""Listing one person's calls.

Someone is waiting for this answer, and opening the catalog takes longer than finding it. So where
the published days are on this disk, they are read through the warehouse's links.
"""

import glob
import re
from calendar import monthrange
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logpond.calls.numbers import NUMBER_RULE, numbering_of
from logpond.config.settings import SETTINGS_FILE, Settings, load_settings
from logpond.days import parse_day
from logpond.errors import EngineError, SettingsError
from logpond.folders import entries_in
from logpond.warehouse.day_files import day_files_query

COLUMNS = ("local_time", "direction", "other_phone", "other_name", "duration_s")
_QUERY = Path(__file__).with_name("person_calls.sql")

Calls = list[Sequence[Any]]


@dataclass(frozen=True)
class _Question:
    phone: str
    first: str
    last: str

    def sql(self, legs: str) -> str:
        return _QUERY.read_text().format(columns=", ".join(COLUMNS), legs=legs, **vars(self))


def month_span(text: str) -> tuple[str, str]:
    """The first and last day of a month such as 2024-03."""
    found = re.fullmatch(r"([1-9][0-9]{3})[-/]?(0?[1-9]|1[0-2])", text.strip())
    if not found:
        raise SettingsError(f"'{text}' is not a month. Write it as YYYY-MM.")
    year, month = int(found[1]), int(found[2])
    return f"{year}-{month:02d}-01", f"{year}-{month:02d}-{monthrange(year, month)[1]}"


def calls_of(folder: Path, number: str, first: str, last: str) -> Calls:
    """The `COLUMNS` of the published calls to and from `number`, oldest first."""
    settings = load_settings(folder)
    numbering = numbering_of(settings.country, folder / SETTINGS_FILE, settings.privacy.hash_key)
    if (phone := numbering.number(number)) is None:
        raise SettingsError(f"'{number}' is not a phone number. Write {NUMBER_RULE}.")
    answer = _SHORTCUTS.get(settings.engine, _through_engine)
    return answer(
        folder,
        settings,
        _Question(numbering.pseudonyms.of(phone), parse_day(first), parse_day(last)),
    )


def _through_engine(folder: Path, _: Settings, question: _Question) -> Calls:
    from logpond.project import Project

    with Project(folder).engine.query(question.sql("marts.call_legs")) as result:
        return list(result.rows)


def _through_links(folder: Path, settings: Settings, question: _Question) -> Calls:
    import duckdb

    warehouse = (folder / settings.warehouse).resolve()
    # Each link is followed once, so a day that is being published is read whole, old or new.
    days = [
        [file.path for file in entries_in(Path(link).resolve()) if file.name.endswith(".parquet")]
        for link in entries_in(warehouse / "marts" / "call_legs")
        if f"dt={question.first}" <= link.name <= f"dt={question.last}"
    ]
    # Only the catalog knows whether a day with no files had none, or has lost them.
    if not days or not all(days):
        return _through_engine(folder, settings, question)
    files = [glob.escape(file) for day in days for file in day]
    query = question.sql(f"({day_files_query('$files', warehouse)})")
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            return list(db.execute(query, {"files": files}).fetchall())
    except duckdb.Error as error:
        raise EngineError(f"marts.call_legs cannot be read: {error}") from None


_SHORTCUTS: dict[str, Callable[[Path, Settings, _Question], Calls]] = {"duckdb": _through_links}
