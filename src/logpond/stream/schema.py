"""The stream's tables in the catalog."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Table

from logpond.catalog.schema import Hash, Moment, Name, metadata

# How far each partition has landed. A topic that is deleted and made again gets a new id.
offsets = Table(
    "kafka_offsets",
    metadata,
    Column("source", Name, primary_key=True),
    Column("topic_id", Hash, primary_key=True),
    Column("partition_no", Integer, primary_key=True, autoincrement=False),
    Column("next_offset", BigInteger, nullable=False),
    # Offsets that Kafka deleted before they had landed.
    Column("lost", BigInteger, nullable=False),
)

# A landing is one file to the ledger. A redo needs to know where it began in each partition.
landings = Table(
    "kafka_landings",
    metadata,
    Column("file_id", BigInteger, primary_key=True, autoincrement=False),
    Column("source", Name, nullable=False),
    Column("topic_id", Hash, nullable=False),
    Column("starts", JSON, nullable=False),
)

# Only `logpond status` reads this. Kafka decides who reads which partition.
consumers = Table(
    "kafka_consumers",
    metadata,
    Column("source", Name, primary_key=True),
    Column("member", Hash, primary_key=True),
    Column("rate", Double, nullable=False),
    Column("seen_at", Moment, nullable=False),
)
