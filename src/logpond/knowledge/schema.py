"""The knowledge base's tables in the catalog."""

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text
from sqlalchemy.dialects.mysql import MEDIUMBLOB

from logpond.catalog.rules import rules as rules
from logpond.catalog.schema import Day, Hash, Moment, Name, metadata

# Each saving of rules that changed something.
rule_edits = Table(
    "rule_edits",
    metadata,
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("changed_by", Text, nullable=False),
    Column("changed_at", Moment, nullable=False),
    Column("origin", Text),
)

# What each edit did to each rule. A removed rule is shown as it last was.
rule_history = Table(
    "rule_history",
    metadata,
    Column("pattern_hash", Hash, primary_key=True),
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("action", Name, nullable=False),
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
    Column("method", Name, nullable=False),
    Column("recogniser", Text, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("extra", JSON, nullable=False),
    Column("crawled_at", Moment, nullable=False),
)

# The last outcome of each URL that was tried.
visits = Table(
    "visits",
    metadata,
    Column("url_hash", Hash, primary_key=True),
    Column("url", Text, nullable=False),
    Column("final_url", Text, nullable=False),
    Column("result", Name, nullable=False),
    Column("detail", Text, nullable=False),
    Column("crawled_at", Moment, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("template", Hash),
    Column("title", Text),
    Column("text", Text),
    Column("classified_with", Name),
    Column("suggestion", Text),
    Column("confidence", Double),
)

# What `logpond train text` was given, for every later training too.
text_examples = Table(
    "text_examples",
    metadata,
    Column("text_hash", Hash, primary_key=True),
    Column("text", Text, nullable=False),
    Column("label", Text, nullable=False),
)

# The file of the model in use, where every worker finds it. It is cut up to fit MySQL's packets.
text_model = Table(
    "text_model",
    metadata,
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("content", LargeBinary().with_variant(MEDIUMBLOB(), "mysql", "mariadb"), nullable=False),
)

site_lists = Table(
    "site_lists",
    metadata,
    Column("name", Name, primary_key=True),
    Column("kind", Name, nullable=False),
    Column("origin", Text, nullable=False),
    Column("imported_by", Text, nullable=False),
    Column("imported_at", Moment, nullable=False),
    Column("domains", BigInteger, nullable=False),
    Column("categories", JSON, nullable=False),
)

# Each list's rows as a Parquet file, cut up like the model.
site_list_parts = Table(
    "site_list_parts",
    metadata,
    Column("name", Name, primary_key=True),
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("content", LargeBinary().with_variant(MEDIUMBLOB(), "mysql", "mariadb"), nullable=False),
)

# What templates have read. marts.collected_pages is written from it.
collected_records = Table(
    "collected_records",
    metadata,
    Column("record_id", Hash, primary_key=True),
    Column("dt", Day, nullable=False),
    Column("template", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("item_no", Integer),
    Column("detail_url", Text),
    Column("category", Text),
    Column("site", Text),
    Column("topic", Text),
    Column("author", Text),
    # JSON, as text, so that every database keeps the order of its keys.
    Column("fields", Text, nullable=False),
    Column("digest", Hash, nullable=False),
    Column("collected_at", Moment, nullable=False),
    Index("collected_records_by_day", "dt", "collected_at"),
)

# The last crawl or collection in which each template had pages to read.
template_runs = Table(
    "template_runs",
    metadata,
    Column("template_hash", Hash, primary_key=True),
    Column("template", Text, nullable=False),
    Column("ran_at", Moment, nullable=False),
    Column("summary", JSON, nullable=False),
)
