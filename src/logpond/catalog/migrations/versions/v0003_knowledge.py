"""The knowledge base."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.mysql import MEDIUMBLOB

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create_rule_base()
    _create_instance_base()
    _create_classifier()


def _create_rule_base() -> None:
    op.create_table("rules", *_keyed("pattern"), *_labels())
    op.create_table(
        "rule_edits",
        sa.Column("version", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("changed_by", sa.Text, nullable=False),
        sa.Column("changed_at", sa.Double, nullable=False),
        sa.Column("origin", sa.Text),
    )
    op.create_table(
        "rule_history",
        *_keyed("pattern"),
        sa.Column("version", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("action", sa.String(128), nullable=False),
        *_labels(),
    )


def _create_instance_base() -> None:
    op.create_table(
        "instances",
        *_keyed("url"),
        *_labels(),
        sa.Column("method", sa.String(128), nullable=False),
        sa.Column("recogniser", sa.Text, nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("extra", sa.JSON, nullable=False),
        sa.Column("crawled_at", sa.Double, nullable=False),
    )
    op.create_table(
        "visits",
        *_keyed("url"),
        sa.Column("final_url", sa.Text, nullable=False),
        sa.Column("result", sa.String(128), nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("crawled_at", sa.Double, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("template", sa.String(32)),
        sa.Column("title", sa.Text),
        sa.Column("text", sa.Text),
        sa.Column("classified_with", sa.String(128)),
        sa.Column("suggestion", sa.Text),
        sa.Column("confidence", sa.Double),
    )


def _create_classifier() -> None:
    op.create_table("text_examples", *_keyed("text"), sa.Column("label", sa.Text, nullable=False))
    binary = sa.LargeBinary().with_variant(MEDIUMBLOB(), "mysql", "mariadb")
    op.create_table(
        "text_model",
        sa.Column("part", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("content", binary, nullable=False),
    )


def _keyed(name: str) -> list[sa.Column[Any]]:
    return [
        sa.Column(f"{name}_hash", sa.String(32), primary_key=True),
        sa.Column(name, sa.Text, nullable=False),
    ]


def _labels() -> list[sa.Column[Any]]:
    optional = (sa.Column(name, sa.Text) for name in ("site", "topic", "author"))
    return [sa.Column("category", sa.Text, nullable=False), *optional]
