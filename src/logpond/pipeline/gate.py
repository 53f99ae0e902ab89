"""Validating a build's days with Great Expectations."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import pandas as pd
import polars as pl

from logpond.base.errors import EngineError
from logpond.catalog.builds import Build, load_build, update_build
from logpond.catalog.checks import CheckResult, Outcome, save_results
from logpond.catalog.days import DayKey
from logpond.pipeline.delivery_advice import delivery_advice
from logpond.pipeline.derived.inputs import INVALID_DAY
from logpond.pipeline.format_advice import format_advice
from logpond.pipeline.outputs import built_files, read_built
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.roles import is_built
from logpond.pipeline.suites import ACCOUNTING, Check, load_checks
from logpond.pipeline.validator import Validator

ROWS_QUOTED = 3
_OUTCOMES: dict[str, Outcome] = {"fail": "failed", "warn": "warned"}


def validate(project: HasPipeline, number: int) -> list[CheckResult]:
    """Judge every day of the build, and keep the results. Bad data is a result, not an error."""
    build, results = judge(project, number)
    with project.catalog.write() as db:
        # Results quote rows, so a build that an erasure has cancelled must not leave any.
        load_build(db, number)
        save_results(db, number, results)
        update_build(db, build.changed(validated=True))
    return results


def judge(project: HasPipeline, number: int) -> tuple[Build, list[CheckResult]]:
    """The results, and the build less the datasets whose checks could not run. It keeps neither."""
    with project.catalog.read() as db:
        build = load_build(db, number)
    project.adopt_columns(build.pins.columns)
    validator, results = Validator(), []
    frame_of = cache(partial(_frame, project, build))
    broken = _without_days(project, build)
    build = build.with_broken(broken)
    for suite, check in load_checks(project):
        dataset = project.models[check.table].dataset
        keys = sorted(key for key in build.keys if dataset in (None, key[0]))
        if not keys or not is_built(project.models[check.table], build):
            continue
        try:
            seen = dict(_failures(validator, check, frame_of(check.table), keys))
        except EngineError as error:
            message = f"{suite}: the check '{check.name}' could not run: {error}"
            if dataset is None or build.datasets == [dataset]:
                raise EngineError(message) from None
            broken[dataset] = message
            continue
        results += [
            CheckResult(
                build=number,
                dataset=key[0],
                dt=key[1],
                name=check.name,
                outcome=_OUTCOMES[check.severity] if key in seen else "passed",
                waivable=suite != ACCOUNTING,
                expected=check.description or f"{check.type} {check.kwargs}",
                observed=seen.get(key, ""),
            )
            for key in keys
        ]
    advice = defaultdict(list)
    rejecting = {(each.dataset, each.dt) for each in results if _has_too_many_rejects(each)}
    for key, text in (*delivery_advice(project, rejecting), *format_advice(project, build)):
        advice[key].append(text)
    results = [_advised(result, advice[result.dataset, result.dt]) for result in results]
    return build.with_broken(broken), results


def _without_days(project: HasPipeline, build: Build) -> dict[str, str]:
    """The derived marts that gave rows which no day could store."""
    return {
        mart.dataset: f"{mart.dataset} has rows whose dt is NULL or not a day, so it was not "
        f"published. Give every row of {mart.name}.sql a date, or a YYYY-MM-DD string, as its dt."
        for mart in build.pins.derived
        if INVALID_DAY in built_files(project.storage, build, project.tables[mart.dataset])
    }


def _has_too_many_rejects(result: CheckResult) -> bool:
    return result.name == "too_many_rejects" and result.outcome != "passed"


def _advised(result: CheckResult, advice: list[str]) -> CheckResult:
    if not (advice and _has_too_many_rejects(result)):
        return result
    return result.changed(observed=f"{result.observed}; {' '.join(advice)}")


def _frame(project: HasPipeline, build: Build, model: str) -> pd.DataFrame:
    """A model's rows, each with the `dataset` that it speaks for."""
    table = project.models[model]
    rows = read_built(project.storage, build, table)
    if table.dataset:
        return rows.with_columns(dataset=pl.lit(table.dataset)).to_pandas()
    owners = pl.DataFrame(
        [(counts.dt, counts.source, counts.dataset) for counts in build.pins.counts],
        schema=dict.fromkeys(["dt", "source", "dataset"], pl.String),
        orient="row",
    )
    if len(rows) != len(owners):
        raise EngineError(f"{model} has {len(rows)} rows for {len(owners)} days of sources.")
    return rows.join(owners, on=["dt", "source"]).to_pandas()


def _failures(
    validator: Validator, check: Check, frame: pd.DataFrame, keys: list[DayKey]
) -> Iterator[tuple[DayKey, str]]:
    """Each day that fails the check, with what was seen."""
    try:
        rows = frame.query(check.where) if check.where else frame
        named = [value for value in check.kwargs.values() if isinstance(value, str)]
        quoted = rows[[*(c for c in ("source", *named) if c in rows.columns), *check.show]]
    except Exception as error:
        raise EngineError(f"its 'where' or 'show' is wrong: {error}") from None

    if validator.is_row_by_row(check):
        # One pass serves every day, however many the build has.
        examples = defaultdict(list)
        for index in validator.unexpected_rows(check, rows):
            examples[rows.at[index, "dataset"], rows.at[index, "dt"]].append(index)
        yield from ((key, _quote(quoted, indexes)) for key, indexes in examples.items())
    else:
        for dataset, dt in keys:
            of_day = rows[(rows["dataset"] == dataset) & (rows["dt"] == dt)]
            if (observed := validator.failure(check, of_day)) is not None:
                yield (dataset, dt), observed


def _quote(rows: pd.DataFrame, indexes: list[int]) -> str:
    shown = [
        ", ".join(
            f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in row.items()
        )
        for row in rows.loc[indexes[:ROWS_QUOTED]].to_dict("records")
    ]
    more = [f"and {len(indexes) - ROWS_QUOTED:,} more rows"] if len(indexes) > ROWS_QUOTED else []
    return "; ".join(shown + more)
