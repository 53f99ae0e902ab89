"""The knowledge base's tables in the catalog."""

from sqlalchemy import Column, Table, Text

from logpond.catalog.schema import Hash, metadata

# Patterns and URLs are keyed by hash: they outgrow index limits, and MySQL ignores their case.
rules = Table(
    "rules",
    metadata,
    Column("pattern_hash", Hash, primary_key=True),
    Column("pattern", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("site", Text),
    Column("topic", Text),
    Column("author", Text),
)

instances = Table(
    "instances",
    metadata,
    Column("url_hash", Hash, primary_key=True),
    Column("url", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("site", Text),
    Column("topic", Text),
    Column("author", Text),
)
