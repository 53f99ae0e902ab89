"""The people who have been forgotten."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "erasures",
        sa.Column("erasure_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("ids", sa.JSON, nullable=False),
        sa.Column("requested_at", sa.Double, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("files", sa.JSON, nullable=False),
    )
