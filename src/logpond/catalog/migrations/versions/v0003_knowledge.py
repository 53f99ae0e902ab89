"""The knowledge base."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table, key in (("rules", "pattern"), ("instances", "url")):
        op.create_table(
            table,
            sa.Column(f"{key}_hash", sa.String(32), primary_key=True),
            sa.Column(key, sa.Text, nullable=False),
            sa.Column("category", sa.Text, nullable=False),
            *(sa.Column(name, sa.Text) for name in ("site", "topic", "author")),
        )
