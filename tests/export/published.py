"""Projects with a mart of the test's own, published without running dbt."""

from contextlib import contextmanager
from datetime import datetime

import polars as pl
import sqlalchemy as sa

from logpond.catalog.partitions import DataFile, StagedFile
from logpond.config.datasets import Column
from logpond.warehouse.change import change_warehouse
from logpond.warehouse.parquet import schema_of, write_frame
from logpond.warehouse.tables import Table
from tests.support import make_project

DAY, NEXT_DAY, THIRD_DAY = "2024-03-01", "2024-03-02", "2024-03-03"
MOMENT = datetime(2024, 3, 1, 23, 59, 59, 123456)
# `order` is a reserved word in every target.
COLUMNS = {
    "phone": "string",
    "url": "string",
    "order": "int",
    "bytes": "bigint",
    "share": "double",
    "is_head": "boolean",
    "seen_at": "timestamp",
}


def visits_project(folder, url=None, columns=COLUMNS, **export):
    """A project with the mart `visits`. With a `url` or other settings, it has the export `bi`."""
    export |= {"url": url} if url else {}
    exports = {"bi": {"tables": ["visits"], **export}} if export else {}
    return with_visits(make_project(folder, exports=exports), columns)


def with_visits(project, columns=COLUMNS):
    declared = tuple(Column(name=name, type=kind) for name, kind in columns.items())
    project.tables["marts.visits"] = Table("marts", "visits", declared)
    return project


def publish(project, dt, *files, table="marts.visits"):
    """Replace a day. Each file is a list of rows, whose missing columns are NULL, or a frame."""
    declared, folder = project.tables[table], "_staging/test"
    with change_warehouse(project, [dt]) as change:
        with project.storage.writing(folder) as local:
            names = [write_frame(pl.DataFrame(f, schema_of(declared)), local) for f in files]
        staged = [
            StagedFile(
                table_name=table,
                dt=dt,
                path=f"{folder}/{name}",
                file=DataFile(name=name, layout=declared.layout),
            )
            for name in names
        ]
        change.replace(table, dt, staged)
        with change.commit():
            pass


def phones(*numbers):
    return [{"phone": number} for number in numbers]


@contextmanager
def connected(url):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as db:
        yield db


def execute(url, *statements):
    with connected(url) as db:
        for statement in statements:
            db.exec_driver_sql(statement)


def received(url, *columns, table="visits"):
    """What the target holds, in order."""
    with connected(url) as db:
        found = sa.Table(table, sa.MetaData(), autoload_with=db)
        for column in found.columns:
            if isinstance(column.type, sa.Double):
                # For MySQL, SQLAlchemy would round it to a Decimal.
                column.type.asdecimal = False
        query = sa.select(*(found.c[name] for name in columns or ("dt", "phone")))
        return sorted(map(tuple, db.execute(query)), key=repr)
