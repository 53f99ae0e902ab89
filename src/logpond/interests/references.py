"""What labelling reads besides the logs: the reference files, the settings and the tree."""

from collections.abc import Callable
from typing import Any

import polars as pl
from sqlalchemy import Connection

from logpond.catalog.database import counter
from logpond.config.interests import is_sensitive
from logpond.config.project import HasSettings
from logpond.interests.attributes import ATTRIBUTES, as_the_tree_sees, scoring_sql
from logpond.interests.context import USER_TEXTS, Record, read_cells, read_devices, read_users
from logpond.interests.subscribers import opted_out
from logpond.interests.tree import from_json, predict
from logpond.interests.versions import VERSION, load_tree
from logpond.interests.window import thinning
from logpond.pipeline.plugins import Predictor, Reference, ReferenceSet, input_table
from logpond.warehouse.quoting import quoting_for
from logpond.warehouse.tables import Table


def _opt_outs(project: HasSettings) -> list[Record]:
    return [{"subscriber_key": key} for key in sorted(opted_out(project))]


def _reference(table: Table, read: Callable[[HasSettings], list[Record]]) -> Reference:
    return Reference(
        table, lambda project, _: read(project) if project.settings.interests.enabled else []
    )


def _tree(project: HasSettings, db: Connection) -> list[Record]:
    """A table and not a variable, since dbt parses the whole project again when one changes."""
    if not project.settings.interests.enabled or not (newest := load_tree(db)):
        return []
    tree, engine = from_json(newest.document), project.settings.engine
    return [{"scoring_sql": scoring_sql(tree, engine, spread_missing=newest.spread_missing)}]


def _variables(project: HasSettings, db: Connection) -> dict[str, Any]:
    settings = project.settings.interests
    devices = read_devices(project) if settings.enabled else []
    literal = quoting_for(project.settings.engine).text
    return {
        "interests_enabled": settings.enabled,
        **thinning(project),
        "sample_per_day": settings.sample_per_day,
        "bytes_weight": settings.bytes_weight,
        "sensitive_categories": [literal(name) for name in settings.sensitive],
        "match_agents": any(device["matched_by"] == "agent" for device in devices),
    }


_DEVICE_COLUMNS = ("matched_by", "device_key", "device_kind", "device_brand", "device_size")

REFERENCES = ReferenceSet(
    "http",
    tables=(
        _reference(input_table("interest_opt_outs", "subscriber_key"), _opt_outs),
        _reference(
            input_table("interest_users", "subscriber_key", *USER_TEXTS, age="double"), read_users
        ),
        _reference(input_table("interest_devices", *_DEVICE_COLUMNS), read_devices),
        _reference(input_table("interest_cells", "cell", "place"), read_cells),
        Reference(input_table("interest_tree", "scoring_sql"), _tree),
    ),
    variables=_variables,
    versions=lambda db: {VERSION: counter(db, VERSION)},
)


class TreePredictor(Predictor):
    """Predicts the categories of live visits with the newest tree."""

    def __init__(self, project: HasSettings, db: Connection) -> None:
        newest = load_tree(db)
        self._tree = newest and from_json(newest.document)
        self._spread_missing = bool(newest and newest.spread_missing)
        self._sensitive = project.settings.interests.sensitive
        self.attributes = ATTRIBUTES if newest else ()
        self.opted_out = opted_out(project)

    def predict(self, visits: pl.DataFrame) -> pl.DataFrame:
        """NumPy gives the classes that the tree's SQL does, without planning it for each batch."""
        if not self._tree:
            return visits
        rows = visits["category"].is_null().arg_true()
        seen = as_the_tree_sees(visits[rows], spread_missing=self._spread_missing)
        classed = visits.with_columns(
            category=visits["category"].scatter(rows, predict(self._tree, seen)),
            basis=pl.col("basis").fill_null("predicted"),
        )
        # A tree may be older than the setting that made one of its classes sensitive.
        classes = classed["category"].drop_nulls().unique()
        sensitive = [name for name in classes if is_sensitive(name, self._sensitive)]
        return classed.remove(pl.col("category").is_in(sensitive))
