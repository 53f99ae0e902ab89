"""Labelling live visits with the reference data and the SQL that a build uses."""

from copy import copy
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from sqlalchemy import Connection

from logpond.config.project import HasSettings
from logpond.landing.forgotten import Forgotten
from logpond.pipeline.plugins import DescribesHosts, HasPipeline, PredictsLabels
from logpond.pipeline.references import references_for
from logpond.stream.label_query import NAMING, label_query
from logpond.warehouse.parquet import frame_of

LABELS = ("category", "basis", "site", "topic", "author", "label_source")

_IS_LABELLED = pl.col("category").is_not_null()
_TEXTS = ("url", "host", "subscriber", "region", "device_id", "user_agent", "cell", "network")
_NO_VISITS = pl.DataFrame(
    schema=dict.fromkeys([*_TEXTS, "dt"], pl.String) | {"local_time": pl.Datetime}
)


class Labeller:
    """The knowledge base, the tree and the reference files, as they were when it was made."""

    def __init__(self, project: HasPipeline) -> None:
        # Whatever the warehouse's engine, this SQL runs here.
        local = copy(project)
        local.settings = project.settings.model_copy(update={"engine": "duckdb"})
        self._references = references_for(project, ["http"])
        self._files = _file_stamps(project)
        self._db = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        variables: dict[str, Any] = {}
        with project.catalog.read() as db:
            self.versions = self._newest_versions(db)
            for needed in self._references:
                variables |= needed.variables(local, db)
                for each in needed.tables:
                    rows = self._db.from_arrow(frame_of(each.table, each.rows(local, db)))
                    rows.create(NAMING.format(each.table.name))
            (feature,) = (each for each in project.features if isinstance(each, PredictsLabels))
            self._predictor = feature.predictor(project, db)
            (lists,) = (each for each in project.features if isinstance(each, DescribesHosts))
            self._describe_hosts = lists.host_describer(project, db)
        self._show(_NO_VISITS)
        self._query = label_query(project, variables, self._predictor.attributes, self._db.sql)
        self.sources_with_devices: list[str] = variables["sources_with_devices"]
        self.opted_out = pl.Series(sorted(self._predictor.opted_out), dtype=pl.String)
        self.forgotten = Forgotten.everyone(project)

    def is_current(self, project: HasPipeline) -> bool:
        if self.forgotten != Forgotten.everyone(project):
            return False
        with project.catalog.read() as db:
            return (self.versions, self._files) == (
                self._newest_versions(db),
                _file_stamps(project),
            )

    def label(self, visits: pl.DataFrame) -> pl.DataFrame:
        """`visits` with their labels, less those that are sensitive or of someone who opted out."""
        self._show(visits)
        labels: pl.DataFrame = self._db.sql(self._query).pl()
        labels = labels.with_columns(basis=pl.when(_IS_LABELLED).then(pl.lit("observed")))
        labels = self._predictor.predict(labels)
        return visits[labels["visit_no"]].hstack(labels.select(LABELS))

    def _show(self, visits: pl.DataFrame) -> None:
        asked = visits.select(
            *_TEXTS, dt=pl.col("dt").cast(pl.String), event_hour=pl.col("local_time").dt.hour()
        ).with_row_index("visit_no")
        self._db.register("visits", asked.to_arrow())
        hosts = self._describe_hosts(visits["host"].drop_nulls().unique().to_list())
        self._db.register(NAMING.format(hosts.table.name), pl.concat(hosts.parts).to_arrow())

    def _newest_versions(self, db: Connection) -> dict[str, int]:
        return {name: n for each in self._references for name, n in each.versions(db).items()}


def _file_stamps(project: HasSettings) -> list[tuple[int, int] | None]:
    given = project.settings.reference
    names = filter(None, (given.users, given.devices, given.cells, given.opt_out))
    categories = str(project.settings.recognise.list_categories)
    return [_stamp(project.root / name) for name in (*names, categories)]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ctime_ns, found.st_size
