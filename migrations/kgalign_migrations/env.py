"""Alembic runs this, on the connection that `upgrade` opened."""

from alembic import context

from kgalign.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
