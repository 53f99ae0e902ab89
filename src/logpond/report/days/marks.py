"""What can be said of a day in a word, each with a sign that needs no colour."""

from collections.abc import Iterable
from dataclasses import dataclass

from logpond.catalog.days import Day


@dataclass(frozen=True)
class Mark:
    key: str
    word: str
    sign: str


# The most pressing first: a calendar has room for one.
MARKS = (
    Mark("building", "Building", "▸"),
    Mark("crashed", "Crashed", "‼\ufe0e"),
    Mark("failed", "Failed", "✕"),
    Mark("partial", "Partial", "◐"),
    Mark("waiting", "Waiting", "…"),
    Mark("stale", "Stale", "↻"),
    Mark("accepted", "Accepted", "✱"),
    Mark("held-up", "Marts blocked", "△"),
    Mark("warned", "Warnings", "!"),
    Mark("rolled-back", "Rolled back", "↶"),
    Mark("sealed", "Expired", "■"),
    Mark("published", "Published", "✓"),
)


def marks_named(keys: Iterable[str]) -> list[Mark]:
    wanted = set(keys)
    return [mark for mark in MARKS if mark.key in wanted]


def marks_of(day: Day) -> set[str]:
    published = day.publication
    holds = {
        day.state: True,
        "partial": day.is_partial,
        "sealed": day.sealed,
        "accepted": published and published.accepted,
        "held-up": published and published.held_up,
        "rolled-back": published and published.rollback,
    }
    return {key for key, is_so in holds.items() if is_so}
