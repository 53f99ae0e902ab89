"""The interest trees."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "interest_trees",
        sa.Column("version", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("trained_at", sa.Double, nullable=False),
        sa.Column("first_day", sa.String(10), nullable=False),
        sa.Column("last_day", sa.String(10), nullable=False),
        sa.Column("spread_missing", sa.Boolean, nullable=False),
        sa.Column("document", sa.JSON, nullable=False),
    )
