"""The builds of each day that were started and have not ended."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "attempts",
        sa.Column("dt", sa.String(10), primary_key=True),
        sa.Column("dataset", sa.String(128), primary_key=True),
        sa.Column("build", sa.BigInteger, nullable=False),
        sa.Column("started_at", sa.Double, nullable=False),
        sa.Column("origin", sa.JSON(none_as_null=True)),
        sa.Column("failed", sa.Boolean, nullable=False),
    )
