"""What each export target has been sent."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "export_receipts",
        sa.Column("destination", sa.String(32), primary_key=True),
        sa.Column("table_name", sa.String(128), primary_key=True),
        sa.Column("dt", sa.String(10), primary_key=True),
        sa.Column("version", sa.String(32)),
    )
    op.create_table(
        "export_attempts",
        sa.Column("name", sa.String(128), primary_key=True),
        sa.Column("tried_at", sa.Double, nullable=False),
        sa.Column("problems", sa.JSON, nullable=False),
    )
