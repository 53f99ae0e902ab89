"""The exports' tables in the catalog."""

from sqlalchemy import JSON, Column, Table

from logpond.catalog.schema import Day, Hash, Moment, Name, metadata

# Which version of each day a target holds. NULL means that it may hold any, or none.
receipts = Table(
    "export_receipts",
    metadata,
    Column("destination", Hash, primary_key=True),
    Column("table_name", Name, primary_key=True),
    Column("dt", Day, primary_key=True),
    Column("version", Hash),
)

# How each export's latest sending ended.
attempts = Table(
    "export_attempts",
    metadata,
    Column("name", Name, primary_key=True),
    Column("tried_at", Moment, nullable=False),
    Column("problems", JSON, nullable=False),
)
