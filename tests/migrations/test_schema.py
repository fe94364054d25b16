from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from kgalign.errors import InputError
from kgalign.store.tables import metadata
from kgalign_migrations import upgrade


def differences(store):
    with store.database.reading() as connection:
        return compare_metadata(MigrationContext.configure(connection), metadata)


def test_migrations_produce_the_declared_schema(empty_store):
    assert differences(empty_store)
    upgrade(empty_store.database)
    assert differences(empty_store) == []


def test_services_that_start_together_migrate_once(empty_store):
    with ThreadPoolExecutor() as pool:
        list(pool.map(upgrade, [empty_store.database] * 4))
    assert differences(empty_store) == []


def test_a_newer_database_is_refused(store):
    with store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="A newer kgalign"):
        upgrade(store.database)
