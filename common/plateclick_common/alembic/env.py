"""Alembic's entry point for every package. `plateclick_common.database.migrate` supplies the connection."""

from alembic import context

context.configure(**context.config.attributes, render_as_batch=True)
context.run_migrations()
