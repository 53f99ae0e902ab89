"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "builds",
        sa.Column("number", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("pins", sa.JSON(), nullable=False),
        sa.Column("holder", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("validated", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("touched_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "check_results",
        sa.Column("result_id", sa.Integer(), nullable=False),
        sa.Column("build", sa.BigInteger(), nullable=False),
        sa.Column("dataset", sa.String(length=128), nullable=False),
        sa.Column("dt", sa.String(length=10), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("outcome", sa.String(length=8), nullable=False),
        sa.Column("waivable", sa.Boolean(), nullable=False),
        sa.Column("expected", sa.Text(), nullable=False),
        sa.Column("observed", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("result_id"),
    )
    op.create_index("check_results_by_build", "check_results", ["build"], unique=False)
    op.create_table(
        "contents",
        sa.Column("file_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("source", sa.String(length=128), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("head", sa.String(length=32), nullable=False),
        sa.Column("length", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("parent_id", sa.BigInteger(), nullable=True),
        sa.Column("ending", sa.JSON(), nullable=False),
        sa.Column("continued", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("file_id"),
    )
    op.create_index("contents_by_head", "contents", ["source", "head"], unique=False)
    op.create_table(
        "counters",
        sa.Column("name", sa.String(length=128), nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "days",
        sa.Column("dt", sa.String(length=10), nullable=False),
        sa.Column("dataset", sa.String(length=128), nullable=False),
        sa.Column("landed_version", sa.BigInteger(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("verdict", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("publication", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("sealed", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("dt", "dataset"),
    )
    op.create_table(
        "deliveries",
        sa.Column("source", sa.String(length=128), nullable=False),
        sa.Column("stamp", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("file_id", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("source", "stamp"),
    )
    op.create_table(
        "earlier_versions",
        sa.Column("source", sa.String(length=128), nullable=False),
        sa.Column("head", sa.String(length=32), nullable=False),
        sa.Column("whole_digest", sa.String(length=32), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("whole_head", sa.String(length=32), nullable=False),
        sa.Column("length", sa.BigInteger(), nullable=False),
        sa.Column("unsettled_from", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("source", "head", "whole_digest", "digest"),
    )
    op.create_table(
        "landing_batches",
        sa.Column("landing_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("batch_no", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.Column("outcome", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("landing_id", "batch_no"),
    )
    op.create_table(
        "landings",
        sa.Column("landing_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("source", sa.String(length=128), nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("landing_id"),
        sa.UniqueConstraint("source"),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.String(length=128), nullable=False),
        sa.Column("token", sa.String(length=32), nullable=False),
        sa.Column("holder", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "marks",
        sa.Column("name", sa.String(length=128), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "partitions",
        sa.Column("table_name", sa.String(length=128), nullable=False),
        sa.Column("dt", sa.String(length=10), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("table_name", "dt"),
    )
    op.create_table(
        "pending_moves",
        sa.Column("move_id", sa.Integer(), nullable=False),
        sa.Column("staged", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("move_id"),
    )
    op.create_table(
        "pending_pointers",
        sa.Column("table_name", sa.String(length=128), nullable=False),
        sa.Column("dt", sa.String(length=10), nullable=False),
        sa.PrimaryKeyConstraint("table_name", "dt"),
    )
    op.create_table(
        "replaced_folders",
        sa.Column("replaced_id", sa.Integer(), nullable=False),
        sa.Column("table_name", sa.String(length=128), nullable=False),
        sa.Column("dt", sa.String(length=10), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("replaced_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("replaced_id"),
    )
    op.create_table(
        "tallies",
        sa.Column("file_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("dt", sa.String(length=10), nullable=False),
        sa.Column("source", sa.String(length=128), nullable=False),
        sa.Column("dataset", sa.String(length=128), nullable=False),
        sa.Column("rows_landed", sa.BigInteger(), nullable=False),
        sa.Column("rejected", sa.BigInteger(), nullable=False),
        sa.Column("skipped", sa.BigInteger(), nullable=False),
        sa.Column("erased", sa.BigInteger(), nullable=False),
        sa.Column("recordless", sa.Boolean(), nullable=False),
        sa.Column("dedupe", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("file_id", "dt"),
    )
    op.create_index("tallies_by_day", "tallies", ["dt"], unique=False)
    # Every write transaction locks this row, so that writers take turns.
    op.execute("insert into counters values ('writer', 0)")
