"""The results of the checks on each built day."""

from collections.abc import Iterable
from typing import Literal

from sqlalchemy import Connection, select

from logpond.catalog.database import Record, insert, rows_in
from logpond.catalog.schema import check_results

Outcome = Literal["passed", "warned", "failed"]


class CheckResult(Record):
    build: int
    dataset: str
    dt: str
    name: str
    outcome: Outcome
    waivable: bool = True
    expected: str = ""
    observed: str = ""


def save_results(db: Connection, build: int, results: Iterable[CheckResult]) -> None:
    db.execute(check_results.delete().where(check_results.c.build == build))
    insert(db, check_results, [result.stored() for result in results])


def load_results(db: Connection, builds: Iterable[int]) -> list[CheckResult]:
    query = select(check_results).order_by(check_results.c.result_id)
    return [CheckResult(**row) for row in rows_in(db, query, check_results.c.build, builds)]
