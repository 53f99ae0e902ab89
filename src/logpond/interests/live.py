"""Predicting the categories of live visits with the newest tree."""

import polars as pl
from sqlalchemy import Connection

from logpond.config.interests import is_sensitive
from logpond.config.project import HasSettings
from logpond.interests.attributes import ATTRIBUTES, as_the_tree_sees
from logpond.interests.subscribers import opted_out
from logpond.interests.tree import from_json, predict
from logpond.interests.versions import load_tree
from logpond.pipeline.plugins import Predictor


class TreePredictor(Predictor):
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
