"""Commands for changing a model safely."""

import logging
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from logpond.base.days import describe
from logpond.base.errors import SettingsError
from logpond.cli.console import harmless
from logpond.cli.maintenance import Yes
from logpond.cli.options import AsJson, FirstDay, LastDay, OneDay, chosen_ends, open_pond
from logpond.cli.output import print_json, print_table

if TYPE_CHECKING:
    from logpond.api.changes import Plan
    from logpond.pipeline.changes.comparison import MartDiff
    from logpond.pipeline.changes.diff import Diff
    from logpond.pipeline.changes.outdated import Difference, OutdatedDays

log = logging.getLogger(__name__)
app = typer.Typer()

LONGEST_VALUE = 80
MARTS_NAMED = 6


@app.command()
def plan(
    context: typer.Context,
    as_json: AsJson = False,
    date: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
) -> None:
    """List days built with older models, rules or settings.

    It says what has changed since, and lists the tables of deleted models. It changes nothing:
    `logpond run --outdated` builds those days again.
    """
    found = open_pond(context).outdated(*chosen_ends(date, first, last))
    if as_json:
        print_json(asdict(found))
    else:
        _say(*_plan_lines(found))


def _plan_lines(found: "Plan") -> Iterator[str]:
    for each in found.outdated:
        yield _days(each)
        yield from (f"  {_change(change)}" for change in each.changes)
        if not each.recorded:
            yield "  and maybe more: an earlier release kept no record of models and settings"
    if any(not each.sealed for each in found.outdated):
        yield "`logpond diff --date DAY` shows what would differ."
        yield "`logpond run --outdated` rebuilds these days."
    if found.unrecorded:
        yield "An earlier release published these days, with no record of models and settings:"
        yield from (f"  {_days(each)}" for each in found.unrecorded)
        yield "`logpond diff` compares them, and `logpond run --from DAY --to DAY` rebuilds them."
    if not found.outdated and not found.unrecorded:
        yield "No published day is outdated."
    for table in found.deleted_tables:
        yield (
            f"{table.table} has no model any more, and holds {describe(table.days) or 'no rows'}. "
            f"`logpond drop-table {table.table}` drops it."
        )
    for name, why in found.broken_models.items():
        yield f"The model {name} is broken, so it was not compared. {why}"


def _days(days: "OutdatedDays") -> str:
    spans = (first if first == last else f"{first} to {last}" for first, last in days.ranges)
    rolled_back = " (rolled back)" if days.rolled_back else ""
    sealed = " (cannot be rebuilt, because the landed rows have expired)" if days.sealed else ""
    return f"{days.dataset}: {', '.join(spans)}{rolled_back}{sealed}"


def _change(change: "Difference") -> str:
    what = f"{change.kind} {change.name}" if change.kind in ("model", "setting") else change.name
    marts = ", ".join(change.marts[:MARTS_NAMED])
    if (more := len(change.marts) - MARTS_NAMED) > 0:
        marts += f" and {more} more"
    how = "was blocked by a broken model" if change.change == "held up" else change.change
    return f"{what} {how}{marts and f', which reaches {marts}'}"


@app.command()
def diff(
    context: typer.Context,
    date: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
    marts: Annotated[
        list[str] | None,
        typer.Option("--mart", metavar="NAME", help="Only this mart. It can be repeated."),
    ] = None,
    as_json: AsJson = False,
    phone_numbers: Annotated[
        bool, typer.Option("--phone-numbers", help="Do not mask phone numbers in the example rows.")
    ] = False,
) -> None:
    """Show how the marts would differ if days were built again.

    It builds temporary tables from the landed rows, and publishes nothing. For each mart it shows
    the rows added, removed and changed, with totals and examples, and it runs the checks. It exits
    with 1 only if something could not be built.
    """
    start, end = chosen_ends(date, first, last)
    if start is None:
        raise SettingsError("Name the days to compare, with --date or with --from and --to.")
    found = open_pond(context).diff(start, end, marts=marts or (), phone_numbers=phone_numbers)
    if as_json:
        print_json(asdict(found))
    else:
        _print_diff(found)
    for problem in found.problems:
        log.error("%s", problem)
    if found.problems:
        raise typer.Exit(1)


def _print_diff(found: "Diff") -> None:
    differing = [mart for mart in found.marts if mart.differs]
    if differing:
        rows = [
            [m.mart, *m.rows.values(), m.added, m.removed, m.changed if m.grain else "-"]
            for m in differing
        ]
        print_table(["mart", "rows before", "rows after", "added", "removed", "changed"], rows)
    for mart in differing:
        _print_mart(mart)
    if found.checks:
        columns = ["dt", "dataset", "name", "outcome", "expected", "observed"]
        print_table(
            ["day", "dataset", "check", "outcome", "expected", "seen"],
            [[check[name] for name in columns] for check in found.checks],
            "\nChecks",
        )
    if found.marts:
        failed = describe(check["dt"] for check in found.checks if check["outcome"] == "failed")
        _say(
            *([""] if differing or found.checks else []),
            f"{len(differing)} of {len(found.marts)} marts would differ. Nothing was published.",
            f"The checks would fail on {failed}." if failed else "The checks would pass.",
        )
    _say(*found.notes)


def _print_mart(mart: "MartDiff") -> None:
    retyped = mart.retyped_columns.items()
    about = {
        "Rows differ on": describe(mart.days),
        "Rows are matched by": ", ".join(mart.grain) or "all columns, for lack of a grain",
        "New columns": ", ".join(mart.added_columns),
        "Dropped columns": ", ".join(mart.removed_columns),
        "New types": ", ".join(f"{n} ({t['before']} -> {t['after']})" for n, t in retyped),
        "Changed columns": ", ".join(f"{n} ({rows:,})" for n, rows in mart.changed_columns.items()),
    }
    _say(f"\n{mart.mart}{' (new)' if mart.is_new else ''}")
    _say(*(f"  {title}: {text}" for title, text in about.items() if text))
    if sums := [[n, *sums.values()] for n, sums in mart.sums.items() if _differ(*sums.values())]:
        print_table(["sum of", "before", "after"], sums)
    _say(*(f"  {_example(example, mart.grain)}" for example in mart.examples))


def _differ(before: float | None, after: float | None) -> bool:
    if isinstance(before, float) and isinstance(after, float):
        return not math.isclose(before, after)
    return before != after


def _example(example: dict[str, Any], grain: Sequence[str]) -> str:
    before, after = example["before"], example["after"]
    if before and after:
        key = ", ".join(f"{name}={_value(after[name])}" for name in grain)
        changes = (f"{n} {_value(before[n])} -> {_value(after[n])}" for n in example["columns"])
        return f"~ {key}: {', '.join(changes)}"
    values = (f"{n}={_value(value)}" for n, value in (after or before).items() if value is not None)
    return f"{'+' if after else '-'} {', '.join(values)}"


def _value(value: object) -> str:
    """Text is quoted and escaped, so that it cannot pass for another value or another line."""
    if isinstance(value, str):
        return repr(value[:LONGEST_VALUE]) + "..." * (len(value) > LONGEST_VALUE)
    return "NULL" if value is None else str(value)


def _say(*lines: str) -> None:
    for line in lines:
        print(harmless(line).plain)


@app.command()
def rollback(
    context: typer.Context,
    date: Annotated[str, typer.Option("--date", metavar="DAY", help="The day, as YYYY-MM-DD.")],
    reason: Annotated[
        str | None,
        typer.Option(help="The reason to record. In a terminal, you are asked if it is missing."),
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this dataset or derived mart.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The person to record as having done it.",
            show_default="your login name",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Restore the previous published version of a day.

    A replaced version is kept for as long as the setting `keep_replaced` says. Derived marts and
    exports are updated to match, and `status` shows who rolled the day back and why. A plain `run`
    leaves the day alone until new logs land for it.
    """
    if reason is None and sys.stdin.isatty():
        reason = typer.prompt("Why", err=True)
    done = open_pond(context).rollback(date, reason, dataset=dataset, by=by)
    if as_json:
        problems = [*done.followed.derived.problems, *done.followed.problems]
        print_json({"day": done.day, "datasets": done.datasets, "problems": problems})
    if not done.ok:
        raise typer.Exit(1)


@app.command()
def drop_table(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="A table that `logpond plan` lists.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Permanently drop the table of a deleted model.

    It is removed from the catalog, from storage and from the metastore. An exported copy stays.
    """
    found = open_pond(context).drop_table(name, confirm=yes)
    days = describe(found.days) or "no rows"
    if as_json:
        print_json(asdict(found) | {"dropped": yes})
    elif yes:
        log.info("Dropped %s, which held %s.", found.table, days)
    else:
        log.info("%s holds %s. Nothing has changed. Add --yes to drop it.", found.table, days)
