"""How each template fared when it last had pages to read."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from logpond.base.fingerprints import hash_text
from logpond.catalog.database import put
from logpond.knowledge.crawl.outcome import Outcome
from logpond.knowledge.recognise.templates import Fields
from logpond.knowledge.schema import template_runs


@dataclass
class Run:
    template: str
    ran_at: float = field(default_factory=time.time)
    pages: int = 0
    empty_pages: int = 0
    records: int = 0
    changed_records: int = 0
    values: dict[str, int] = field(default_factory=dict)
    """How many records had a value in each field."""
    failures: dict[str, int] = field(default_factory=dict)
    """How many URLs gave no page, by outcome."""
    first_failure: str = ""
    ended: str = ""
    """Why it left pages unread, if it did."""
    finished_with: str = ""
    """The template's fingerprint, if the run left nothing that another try would get."""

    def note_page(self, *, is_empty: bool) -> None:
        self.pages += 1
        self.empty_pages += is_empty

    def note_record(self, fields: Fields) -> None:
        self.records += 1
        for name, values in fields.items():
            self.values[name] = self.values.get(name, 0) + bool(values)

    def note_failure(self, outcome: Outcome) -> None:
        result = outcome.result.value
        self.failures[result] = self.failures.get(result, 0) + 1
        self.first_failure = self.first_failure or f"{outcome.url[:300]}: {outcome.detail}"

    @property
    def has_failed(self) -> bool:
        """Whether it read nothing at all."""
        return self.pages == self.empty_pages

    @property
    def warning(self) -> str:
        found = []
        if self.pages and 2 * self.empty_pages > self.pages:
            found.append(
                f"It has stopped matching: {self.empty_pages:,} of {self.pages:,} page(s) gave "
                "nothing. The site may have changed."
            )
        if unfound := [name for name, count in self.values.items() if not count]:
            found.append(f"No record has a value for {', '.join(unfound)}.")
        if self.failures:
            counts = ", ".join(f"{n:,} {name}" for name, n in Counter(self.failures).most_common())
            found.append(f"Some URLs gave no page: {counts}. The first was {self.first_failure}.")
        return " ".join(found)

    def __str__(self) -> str:
        return (
            f"{self.template}: {self.records:,} record(s) from {self.pages:,} page(s), "
            f"{self.changed_records:,} new or changed. {self.ended}"
        ).strip()


def save_runs(db: Connection, runs: Iterable[Run]) -> None:
    rows = [
        {"template_hash": hash_text(run.template), "template": run.template, "ran_at": run.ran_at}
        | {"summary": vars(run)}
        for run in runs
    ]
    put(db, template_runs, rows)


def load_runs(db: Connection) -> dict[str, Run]:
    return {row.template: Run(**row.summary) for row in db.execute(select(template_runs))}
