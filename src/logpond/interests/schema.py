"""The trained trees, in the catalog."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Table

from logpond.catalog.schema import Day, Moment, metadata

interest_trees = Table(
    "interest_trees",
    metadata,
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("trained_at", Moment, nullable=False),
    Column("first_day", Day, nullable=False),
    Column("last_day", Day, nullable=False),
    Column("spread_missing", Boolean, nullable=False),
    # The tree's JSON as one string: MySQL's TEXT is too short, and its JSON may round numbers.
    Column("document", JSON, nullable=False),
)
