"""Public site lists, the records that templates read, and each template's last run."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.mysql import MEDIUMBLOB

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "site_lists",
        sa.Column("name", sa.String(128), primary_key=True),
        sa.Column("kind", sa.String(128), nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("imported_by", sa.Text, nullable=False),
        sa.Column("imported_at", sa.Double, nullable=False),
        sa.Column("domains", sa.BigInteger, nullable=False),
        sa.Column("categories", sa.JSON, nullable=False),
    )
    blob = sa.LargeBinary().with_variant(MEDIUMBLOB(), "mysql", "mariadb")
    op.create_table(
        "site_list_parts",
        sa.Column("name", sa.String(128), primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("content", blob, nullable=False),
    )
    op.create_table(
        "collected_records",
        sa.Column("record_id", sa.String(32), primary_key=True),
        sa.Column("dt", sa.String(10), nullable=False),
        sa.Column("template", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("item_no", sa.Integer),
        sa.Column("detail_url", sa.Text),
        *(sa.Column(name, sa.Text) for name in ("category", "site", "topic", "author")),
        sa.Column("fields", sa.Text, nullable=False),
        sa.Column("digest", sa.String(32), nullable=False),
        sa.Column("collected_at", sa.Double, nullable=False),
    )
    op.create_index("collected_records_by_day", "collected_records", ["dt", "collected_at"])
    op.create_table(
        "template_runs",
        sa.Column("template_hash", sa.String(32), primary_key=True),
        sa.Column("template", sa.Text, nullable=False),
        sa.Column("ran_at", sa.Double, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
    )
    # The next run gives these pages their records. That takes the project's time zone.
    op.execute(
        "insert into marks (name, value) select distinct 'earlier_template_pages', 'yes' "
        "from instances where method = 'template'"
    )
