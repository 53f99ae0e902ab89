"""Withdrawn files, and which of a path's deliveries is its latest."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "withdrawals",
        sa.Column("file_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("details", sa.JSON, nullable=False),
    )
    _add("tallies", sa.Column("withdrawn", sa.BigInteger, nullable=False, server_default="0"))
    _add(
        "deliveries", sa.Column("superseded", sa.Boolean, nullable=False, server_default=sa.false())
    )
    _supersede()


def _add(table: str, column: sa.Column[int] | sa.Column[bool]) -> None:
    """MySQL commits each change at once, so a migration that was killed may have made it."""
    if column.name not in {each["name"] for each in sa.inspect(op.get_bind()).get_columns(table)}:
        op.add_column(table, column)


def _supersede() -> None:
    """A path's newest content is taken for its latest. If that is wrong, a landing corrects it."""
    names = ("source", "stamp", "path", "file_id", "superseded")
    table, db = sa.table("deliveries", *map(sa.column, names)), op.get_bind()
    rows = sorted(db.execute(sa.select(table)), key=lambda row: row.file_id or 0)
    latest = {(row.source, row.path): row.stamp for row in rows}
    earlier = [
        {"of": row.source, "seen": row.stamp}
        for row in rows
        if latest[row.source, row.path] != row.stamp
    ]
    if earlier:
        is_it = (table.c.source == sa.bindparam("of")) & (
            table.c.stamp == sa.bindparam("seen", type_=sa.BigInteger)
        )
        db.execute(table.update().where(is_it).values(superseded=sa.true()), earlier)
