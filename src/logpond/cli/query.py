"""Commands that look at the warehouse."""

import logging
from datetime import date
from typing import Annotated, Any

import typer
from rich.text import Text

from logpond.base.days import describe
from logpond.base.errors import SettingsError
from logpond.cli.options import (
    AsJson,
    FirstDay,
    LastDay,
    OneDay,
    chosen_ends,
    chosen_range,
    open_pond,
    open_project,
)
from logpond.cli.output import OutputFormat, print_json, print_rows, print_table

log = logging.getLogger(__name__)
app = typer.Typer()

_STATE_STYLES = {"published": "green", "stale": "yellow", "failed": "red"}
_SOURCE_STYLES = {"ok": "green", "waiting": "yellow", "silent": "red", "retired": "dim"}
_COUNTS = {
    "read": "records_read",
    "rejected": "rejected",
    "skipped": "skipped",
    "erased": "erased",
    "withdrawn": "withdrawn",
    "duplicates": "duplicates",
    "published": "rows_published",
}
_STREAMS = {
    "source": "source",
    "consumers": "consumers",
    "messages/s": "rate",
    "live lag": "live_lag",
    "landing lag": "landing_lag",
    "lost": "lost",
}


@app.command()
def status(
    context: typer.Context,
    as_json: AsJson = False,
    date: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
) -> None:
    """Show each day's state, row counts and failed checks.

    A day is **published** when the marts hold everything that has landed for it. It is **stale**
    when lines have landed since its last build, and `logpond run` then rebuilds it. It has
    **failed** when a check stopped it, and analysts keep its last good version. A **partial** day
    was built before it had ended, and is built again afterwards.

    The command also lists the derived marts, with what their days are waiting for, and each
    source's last record. For a Kafka source it shows the consumers, their rate and their lag.
    """
    found = open_pond(context).status(*chosen_ends(date, first, last))
    days, streams = found.days, found.streams
    if as_json:
        more = {"derived": found.derived, "streams": streams, "sources": found.sources}
        print_json({"days": days} | {name: listed for name, listed in more.items() if listed})
        return
    if days:
        _print_days(days)
    else:
        log.info("No days yet. `logpond run` lands and builds them.")
    if found.derived:
        _print_derived(found.derived)
    _print_rollbacks(days, found.derived)
    _print_rebuilds(days, found.derived)
    if found.sources:
        _print_sources(found.sources)
    if streams:
        _print_streams(streams)


def _print_derived(days: list[dict[str, Any]]) -> None:
    """Days that are alike share a row."""
    alike: dict[tuple[str, str, str], list[str]] = {}
    for day in days:
        notes = [
            f"waits: {day['waits_for']}" if day["waits_for"] else "",
            "partial" if day["partial"] else "",
            "cannot be rebuilt: its inputs have expired" if day["sealed"] else "",
            *(
                f"{check['name']} {check['outcome']}: {check['observed']}"
                for check in day["checks"]
                if check["outcome"] != "passed"
            ),
            f"accepted: {day['accepted']}" if day["accepted"] else "",
        ]
        note = "; ".join(filter(None, notes))
        alike.setdefault((day["mart"], day["state"], note), []).append(day["dt"])
    rows = [
        [mart, describe(dts), Text(state, _STATE_STYLES[state]), note]
        for (mart, state, note), dts in sorted(alike.items(), key=lambda each: each[0][0])
    ]
    print_table(["mart", "days", "state", "note"], rows, "\nDerived marts")


def _datasets(
    days: list[dict[str, Any]], derived: list[dict[str, Any]]
) -> list[tuple[str, str, dict[str, Any]]]:
    every = [(day["dt"], each["dataset"], each) for day in days for each in day["datasets"]]
    return every + [(day["dt"], f"marts.{day['mart']}", day) for day in derived]


def _print_rebuilds(days: list[dict[str, Any]], derived: list[dict[str, Any]]) -> None:
    """The days of one build share a row."""
    builds: dict[tuple[str, ...], list[str]] = {}
    for dt, dataset, about in _datasets(days, derived):
        if rebuild := about["rebuild"]:
            run = rebuild["run"] and "{dag_id} {run_id}".format(**rebuild["run"])
            key = dataset, rebuild["state"], rebuild["started_at"], run or "the command line"
            builds.setdefault(key, []).append(dt)
    if builds:
        rows = [[describe(dts), *key] for key, dts in builds.items()]
        print_table(["days", "dataset", "build", "started", "from"], rows, "\nUnfinished builds")


def _print_rollbacks(days: list[dict[str, Any]], derived: list[dict[str, Any]]) -> None:
    rows = [
        [dt, dataset, rollback["by"], rollback["at"], rollback["reason"] or ""]
        for dt, dataset, about in _datasets(days, derived)
        if (rollback := about["rollback"])
    ]
    if rows:
        print_table(["day", "dataset", "by", "at", "reason"], rows, "\nRolled back")


def _print_sources(sources: list[dict[str, Any]]) -> None:
    rows = [
        [
            each["source"],
            Text(each["state"], _SOURCE_STYLES[each["state"]]),
            each["last_record_at"] or "-",
            each["newest_event_at"] or each["last_day"] or "-",
        ]
        for each in sources
    ]
    print_table(["source", "state", "last record arrived", "newest event"], rows, "\nSources")


def _print_streams(streams: list[dict[str, Any]]) -> None:
    rows = [
        ["-" if each[key] is None else each[key] for key in _STREAMS.values()] for each in streams
    ]
    print_table(list(_STREAMS), rows, "\nStreams")
    for each in streams:
        if each["problem"]:
            log.warning("%s: the lag is unknown. %s", each["source"], each["problem"])


def _state(day: dict[str, Any]) -> Text:
    return Text(day["state"] + (", partial" if day["partial"] else ""), _STATE_STYLES[day["state"]])


def _print_days(days: list[dict[str, Any]]) -> None:
    unused = {key for key in ("erased", "withdrawn") if not any(day[key] for day in days)}
    counts = {title: key for title, key in _COUNTS.items() if key not in unused}
    rows = [[day["dt"], _state(day), *map(day.get, counts.values())] for day in days]
    print_table(["day", "state", *counts], rows)
    if sealed := [day["dt"] for day in days if any(each["sealed"] for each in day["datasets"])]:
        log.info(
            "These days cannot be rebuilt, because their landed rows have expired: %s.",
            describe(sealed),
        )
    held = [(n, day["dt"]) for day in days for each in day["datasets"] for n in each["held_up"]]
    for name in sorted(dict(held)):
        dts = describe(dt for each, dt in held if each == name)
        log.warning("Published without marts.%s, whose model was broken: %s.", name, dts)
    failed_checks = [
        [
            day["dt"],
            dataset["dataset"],
            check["name"],
            check["outcome"] + (f", accepted: {reason}" if reason else ""),
            check["expected"],
            check["observed"],
        ]
        for day in days
        for dataset in day["datasets"]
        for check in dataset["checks"]
        if check["outcome"] != "passed"
        for reason in [
            dataset["state"] != "failed" and check["outcome"] == "failed" and dataset["accepted"]
        ]
    ]
    if failed_checks:
        print_table(
            ["day", "dataset", "check", "outcome", "expected", "seen"], failed_checks, "\nChecks"
        )


@app.command()
def calls(
    context: typer.Context,
    number: Annotated[str, typer.Argument(help="A phone number.")],
    month: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="Only the calls of this month.")
    ] = None,
    day: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
    style: Annotated[
        OutputFormat,
        typer.Option("--format", help="How to print the rows. JSON is a list of objects."),
    ] = (OutputFormat.TABLE),
) -> None:
    """List the calls that a person made and received."""
    from logpond.calls.lookup import COLUMNS, month_span, person_calls

    days = chosen_range(day, first, last)
    if month is not None and days:
        raise SettingsError("Give either --month, or days.")
    days = days or [str(date.min), str(date.max)]
    span = (days[0], days[-1]) if month is None else month_span(month)
    found = person_calls(open_project(context), number, *span)
    print_rows(COLUMNS, found, style)
    if not found:
        log.info(
            "No published calls. `logpond status` shows the published days, and the 'country' "
            "setting makes a number's spellings one person."
        )
