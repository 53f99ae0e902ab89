"""Runs migrations on the connection that `upgrade` hands over."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="logpond_revision"
)
with context.begin_transaction():
    context.run_migrations()
