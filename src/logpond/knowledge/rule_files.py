"""Rules as CSV."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from logpond.base.errors import InputError, suggest
from logpond.base.sheets import read_sheet
from logpond.catalog.rules import Rule
from logpond.knowledge.rule_base import LABELS, make_rule

# The columns that `kb review` adds for the reader. Importing passes over them.
REVIEW_COLUMNS = (
    "suggestion",
    "confidence",
    "title",
    "crawl",
    "requests",
    "subscribers",
    "total_bytes",
)
SITE_REVIEW_COLUMNS = (
    "suggestion",
    "byte_share",
    "total_bytes",
    "requests",
    "urls",
    "already_labelled",
    "samples",
)
PROBLEMS_SHOWN = 10
# Patterns that are valid, but seldom match what the person meant.
_DOUBTS = {
    re.compile(r"^[^?]*/$"): "is that one page only. For all that is below it, end it with /*",
    re.compile(r"[^!-~]"): "matches only as written, but browsers send %20, %E6%96%B0 or xn--",
}


@dataclass(frozen=True)
class RuleFile:
    rules: list[Rule]
    # Rows of a review sheet that nobody has given a category yet.
    unanswered: int
    notes: list[str]


def read_rules(path: Path, encoding: str = "utf-8-sig") -> RuleFile:
    """All of a file's rules, or an error that lists what is wrong with it."""
    sheet = read_sheet(path, ["pattern", "category"], encoding)
    # A reviewer may have deleted some of the columns.
    is_review = not {"suggestion", "total_bytes"}.isdisjoint(sheet.columns)
    rows = [row for row in sheet.rows if not row.cells["pattern"].startswith("#")]
    answered = [row for row in rows if not is_review or any(map(row.cells.get, LABELS))]

    rules: dict[str, tuple[Rule, int]] = {}
    problems = []
    for row in answered:
        try:
            rule = make_rule(*(row.cells.get(name, "") for name in Rule._fields))
            earlier, line_no = rules.setdefault(rule.pattern, (rule, row.line_no))
            if earlier != rule:
                raise ValueError(f"line {line_no} labels '{rule.pattern}' differently; keep one")
        except ValueError as error:
            problems.append(f"{path}, line {row.line_no}: {error}.")
    if problems:
        more = len(problems) - PROBLEMS_SHOWN
        rest = [f"There are {more:,} more."] if more > 0 else []
        raise InputError("\n".join([*problems[:PROBLEMS_SHOWN], *rest, "Nothing was imported."]))

    notes = [
        f"{path}: the column '{name}' is not imported. {suggest(name, Rule._fields)}"
        for name in sheet.columns
        if name not in (*Rule._fields, *REVIEW_COLUMNS, *SITE_REVIEW_COLUMNS)
    ]
    if not is_review:  # A review sheet's patterns come from the logs.
        notes += _doubts(path, rules)
    return RuleFile([rule for rule, _ in rules.values()], len(rows) - len(answered), notes)


def _doubts(path: Path, rules: Mapping[str, tuple[Rule, int]]) -> Iterator[str]:
    for doubt, advice in _DOUBTS.items():
        if doubtful := list(filter(doubt.search, rules)):
            first, *others = doubtful
            alike = f" {len(others):,} more are like it." if others else ""
            yield f"{path}, line {rules[first][1]}: '{first}' {advice}.{alike}"
