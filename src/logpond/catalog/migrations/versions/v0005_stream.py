"""How far each Kafka partition has been landed, and who is consuming."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "kafka_offsets",
        sa.Column("source", sa.String(128), primary_key=True),
        sa.Column("topic_id", sa.String(32), primary_key=True),
        sa.Column("partition_no", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("next_offset", sa.BigInteger, nullable=False),
        sa.Column("lost", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "kafka_landings",
        sa.Column("file_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("source", sa.String(128), nullable=False),
        sa.Column("topic_id", sa.String(32), nullable=False),
        sa.Column("starts", sa.JSON, nullable=False),
    )
    op.create_table(
        "kafka_consumers",
        sa.Column("source", sa.String(128), primary_key=True),
        sa.Column("member", sa.String(32), primary_key=True),
        sa.Column("rate", sa.Double, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
    )
