"""The catalog's tables. A change here needs a migration, and `REVISION` must name it."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    false,
)

REVISION = "0010"

metadata = MetaData()

# Moments are seconds since the epoch: they compare alike on every database.
Moment = Double
Day = String(10)
Name = String(128)
Hash = String(32)

counters = Table(
    "counters",
    metadata,
    Column("name", Name, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

# Small facts about the warehouse as a whole, such as which tables the engine has been given.
marks = Table(
    "marks",
    metadata,
    Column("name", Name, primary_key=True),
    Column("value", Text, nullable=False),
)

leases = Table(
    "leases",
    metadata,
    Column("name", Name, primary_key=True),
    Column("token", Hash, nullable=False),
    Column("holder", JSON, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

# The content ledger: one row for each distinct text that a source has delivered.
contents = Table(
    "contents",
    metadata,
    Column("file_id", BigInteger, primary_key=True, autoincrement=False),
    Column("source", Name, nullable=False),
    Column("path", Text, nullable=False),
    Column("head", Hash, nullable=False),
    Column("length", BigInteger, nullable=False),
    Column("digest", Hash, nullable=False),
    Column("parent_id", BigInteger),
    Column("ending", JSON, nullable=False),
    Column("continued", Boolean, nullable=False),
    Index("contents_by_head", "source", "head"),
)

# A text that is inside a longer one. A redo reads a grown file or an archive as one content, and
# these keep its earlier versions and its parts known for as long as that content is.
earlier_versions = Table(
    "earlier_versions",
    metadata,
    Column("source", Name, primary_key=True),
    Column("head", Hash, primary_key=True),
    Column("whole_digest", Hash, primary_key=True),
    Column("digest", Hash, primary_key=True),
    Column("whole_head", Hash, nullable=False),
    Column("length", BigInteger, nullable=False),
    Column("unsettled_from", BigInteger, nullable=False),
)

# Each name, size and modification time under which a content was seen, to skip it unread.
deliveries = Table(
    "deliveries",
    metadata,
    Column("source", Name, primary_key=True),
    Column("stamp", BigInteger, primary_key=True, autoincrement=False),
    Column("path", Text, nullable=False),
    Column("file_id", BigInteger),
    # Whether something else was seen at that path since.
    Column("superseded", Boolean, nullable=False, server_default=false()),
)

withdrawals = Table(
    "withdrawals",
    metadata,
    Column("file_id", BigInteger, primary_key=True, autoincrement=False),
    Column("details", JSON, nullable=False),
)

tallies = Table(
    "tallies",
    metadata,
    Column("file_id", BigInteger, primary_key=True, autoincrement=False),
    Column("dt", Day, primary_key=True),
    Column("source", Name, nullable=False),
    Column("dataset", Name, nullable=False),
    Column("rows_landed", BigInteger, nullable=False),
    Column("rejected", BigInteger, nullable=False),
    Column("skipped", BigInteger, nullable=False),
    Column("erased", BigInteger, nullable=False),
    Column("recordless", Boolean, nullable=False),
    # The setting at landing. It is used once the source is no longer in the settings.
    Column("dedupe", Boolean, nullable=False),
    Column("withdrawn", BigInteger, nullable=False, server_default="0"),
    Index("tallies_by_day", "dt"),
)

# A landing that has been planned and not yet committed. Any worker may carry it on.
landings = Table(
    "landings",
    metadata,
    Column("landing_id", BigInteger, primary_key=True, autoincrement=False),
    Column("source", Name, nullable=False, unique=True),
    Column("plan", JSON, nullable=False),
)

landing_batches = Table(
    "landing_batches",
    metadata,
    Column("landing_id", BigInteger, primary_key=True, autoincrement=False),
    Column("batch_no", Integer, primary_key=True, autoincrement=False),
    Column("files", JSON, nullable=False),
    Column("outcome", JSON(none_as_null=True)),
)

partitions = Table(
    "partitions",
    metadata,
    Column("table_name", Name, primary_key=True),
    Column("dt", Day, primary_key=True),
    Column("folder", Text, nullable=False),
    Column("files", JSON, nullable=False),
)

# What storage and the engine have yet to do for committed transactions: files to move into place,
# partitions to point at them, and replaced folders to delete once their grace period is over.
pending_moves = Table(
    "pending_moves",
    metadata,
    Column("move_id", Integer, primary_key=True),
    Column("staged", Text, nullable=False),
    Column("target", Text, nullable=False),
)

pending_pointers = Table(
    "pending_pointers",
    metadata,
    Column("table_name", Name, primary_key=True),
    Column("dt", Day, primary_key=True),
)

replaced_folders = Table(
    "replaced_folders",
    metadata,
    Column("replaced_id", Integer, primary_key=True),
    Column("table_name", Name, nullable=False),
    Column("dt", Day, nullable=False),
    Column("folder", Text, nullable=False),
    Column("replaced_at", Moment, nullable=False),
)

days = Table(
    "days",
    metadata,
    Column("dt", Day, primary_key=True),
    Column("dataset", Name, primary_key=True),
    Column("landed_version", BigInteger, nullable=False),
    Column("started_at", Moment),
    Column("verdict", JSON(none_as_null=True)),
    Column("publication", JSON(none_as_null=True)),
    Column("sealed", Boolean, nullable=False),
)

built_with = Table(
    "built_with",
    metadata,
    Column("digest", Hash, primary_key=True),
    Column("checksums", JSON, nullable=False),
)

previous_versions = Table(
    "previous_versions",
    metadata,
    Column("dataset", Name, primary_key=True),
    Column("replaced_by", BigInteger, primary_key=True, autoincrement=False),
    Column("dt", Day, primary_key=True),
    Column("replaced_at", Moment, nullable=False),
    Column("publication", JSON, nullable=False),
    Column("partitions", JSON, nullable=False),
)

erasures = Table(
    "erasures",
    metadata,
    Column("erasure_id", BigInteger, primary_key=True, autoincrement=False),
    Column("ids", JSON, nullable=False),
    Column("requested_at", Moment, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("files", JSON, nullable=False),
)

builds = Table(
    "builds",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("pins", JSON, nullable=False),
    Column("holder", JSON(none_as_null=True)),
    Column("validated", Boolean, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("touched_at", Moment, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("dt", Day, primary_key=True),
    Column("dataset", Name, primary_key=True),
    Column("build", BigInteger, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("origin", JSON(none_as_null=True)),
    Column("failed", Boolean, nullable=False),
)

check_results = Table(
    "check_results",
    metadata,
    Column("result_id", Integer, primary_key=True),
    Column("build", BigInteger, nullable=False),
    Column("dataset", Name, nullable=False),
    Column("dt", Day, nullable=False),
    Column("name", Text, nullable=False),
    Column("outcome", String(8), nullable=False),
    Column("waivable", Boolean, nullable=False),
    Column("expected", Text, nullable=False),
    Column("observed", Text, nullable=False),
    Index("check_results_by_build", "build"),
)

# How far each partition has landed. A topic that is deleted and made again gets a new id.
kafka_offsets = Table(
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
kafka_landings = Table(
    "kafka_landings",
    metadata,
    Column("file_id", BigInteger, primary_key=True, autoincrement=False),
    Column("source", Name, nullable=False),
    Column("topic_id", Hash, nullable=False),
    Column("starts", JSON, nullable=False),
)

# Only `logpond status` reads this. Kafka decides who reads which partition.
kafka_consumers = Table(
    "kafka_consumers",
    metadata,
    Column("source", Name, primary_key=True),
    Column("member", Hash, primary_key=True),
    Column("rate", Double, nullable=False),
    Column("seen_at", Moment, nullable=False),
)
