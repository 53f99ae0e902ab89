"""Erasing a person from what checks saw. A failed check quotes rows, as `column value, …`."""

import polars as pl
from sqlalchemy import Connection, select

from logpond.catalog.database import slices
from logpond.catalog.schema import check_results as results
from logpond.landing.forgotten import Forgotten, any_of
from logpond.pipeline.plugins import HasPipeline


def erase_quotes(project: HasPipeline, db: Connection, person: Forgotten, instead: str) -> None:
    rows = db.execute(
        select(results.c.result_id, results.c.observed).where(results.c.observed != "")
    )
    quotes = pl.DataFrame(list(map(tuple, rows)), {"id": pl.Int64, "text": pl.String}, orient="row")
    theirs = quotes.filter(person.in_text("text") | _has_short_id(project, person))
    for some in slices(theirs["id"].to_list()):
        db.execute(results.update().where(results.c.result_id.in_(some)).values(observed=instead))


def _has_short_id(project: HasPipeline, person: Forgotten) -> pl.Expr:
    """In a list of values, or as the value of a column that is not known to hold something else."""
    if not person.short_ids:
        return pl.lit(False)
    text, ids = pl.col("text"), any_of(person.short_ids)
    columns = [column for table in project.models.values() for column in table.columns]
    people = {column.name for column in columns if column.identity == "person"}
    others = {"observed", *(column.name for column in columns)} - people
    quoted = text.str.extract_all(rf"\w+ {ids}(?:$|[,;])")
    name = pl.element().str.extract(r"^(\w+)")
    return quoted.list.eval(~name.is_in(sorted(others))).list.any() | text.str.contains(
        rf"""^observed (?:.*[\[(,] ?)['"]?{ids}['"]?[\]),]"""
    )
