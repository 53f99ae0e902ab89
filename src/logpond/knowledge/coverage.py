"""How much of the traffic has a label: the number that the loop exists to raise."""

from dataclasses import dataclass
from typing import Any

from logpond.catalog.database import HasCatalog
from logpond.catalog.days import DayKey
from logpond.catalog.rules import VERSION
from logpond.knowledge.queries import ask, latest_days
from logpond.knowledge.rule_base import current_version
from logpond.warehouse.engine import HasWarehouse


@dataclass(frozen=True)
class Shares:
    """Parts of a whole, by what labelled them. With no traffic, all are zero."""

    rule: float = 0.0
    instance: float = 0.0
    none: float = 0.0
    list: float = 0.0

    @property
    def labelled(self) -> float:
        return self.rule + self.instance + self.list


@dataclass(frozen=True)
class Coverage:
    total_bytes: Shares
    requests: Shares

    def __str__(self) -> str:
        by_lists = f", {self.total_bytes.list:.1%} by lists" if self.total_bytes.list else ""
        return (
            f"{self.total_bytes.labelled:.1%} of bytes and {self.requests.labelled:.1%} of "
            f"requests are labelled ({self.total_bytes.rule:.1%} of bytes by rules, "
            f"{self.total_bytes.instance:.1%} by instances{by_lists})"
        )


def coverage(project: HasWarehouse) -> Coverage:
    """Over the latest `crawl.days` published days."""
    with ask(project, "coverage", project.settings.crawl.days) as result:
        rows = list(result)
    return Coverage(_shares(rows, "total_bytes"), _shares(rows, "requests"))


def all_bytes(project: HasWarehouse, days: int) -> int:
    with ask(project, "coverage", days) as rows:
        return sum(row["total_bytes"] for row in rows)


def days_to_relabel(project: HasCatalog) -> set[DayKey]:
    """Those of the latest `crawl.days` days that were built with an older knowledge base.

    A stale or failed day is left to the daily run. So is one whose failed checks were accepted,
    since it would fail them again. A sealed day has no rows left to label.
    """
    version = current_version(project.catalog)
    return {
        day.key
        for day in latest_days(project, project.settings.crawl.days)
        if day.state == "published"
        and not day.sealed
        and day.publication
        and not day.publication.accepted
        and day.publication.reference_versions.get(VERSION) != version
    }


def _shares(rows: list[dict[str, Any]], measure: str) -> Shares:
    whole = sum(row[measure] for row in rows)
    return Shares(**{row["label_source"]: row[measure] / whole for row in rows if whole})
