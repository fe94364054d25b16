"""Transactions that behave alike on SQLite and Postgres."""

import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Double, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, InternalError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from kgalign.errors import InputError

ID_PATTERN = "^[0-9a-f]{32}$"
UNAVAILABLE = (OperationalError, InternalError, PoolTimeoutError)
"""What is raised when the database cannot be used just now."""
STALLED_SECONDS = 15.0
FRESH_SECONDS = 0.05
"""How long an API process may trust what the database told it."""


class Now(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, the only one that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


def new_id() -> str:
    """Ids sort by age, so they also serve as cursors."""
    return f"{time.time_ns():016x}{secrets.token_hex(8)}"


class Database:
    def __init__(self, url: str | URL) -> None:
        try:
            url = make_url(url)
            backend = url.get_backend_name()
        except (ArgumentError, ValueError):
            backend = None
        if backend not in ("sqlite", "postgresql"):
            raise InputError(
                "Give a URL that starts with postgresql+psycopg:// or sqlite:///.",
                part="KGALIGN_DATABASE_URL",
            )
        self.sqlite = backend == "sqlite"
        self.engine = create_engine(
            url if self.sqlite else make_url(url).set(drivername="postgresql+psycopg"),
            connect_args={"timeout": 30} if self.sqlite else {"connect_timeout": 5},
            pool_pre_ping=not self.sqlite,
            max_overflow=15,
            hide_parameters=True,
        )
        if self.sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, lock: str | None = None) -> Iterator[Connection]:
        """A transaction. Those that name the same `lock` run one after another.

        Whatever adds or removes an owner's jobs, graphs or blobs names the owner, so a blob
        cannot lose its last reference while it gains a new one.
        """
        with self.engine.begin() as connection:
            if self.sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A process that hangs in a transaction must not keep its locks for ever.
                limit = f"{STALLED_SECONDS * 1000:.0f}"
                steps = [func.set_config("idle_in_transaction_session_timeout", limit, True)]
                if lock is not None:
                    steps.append(func.pg_advisory_xact_lock(zlib.crc32(lock.encode())))
                connection.execute(select(*steps))
            yield connection

    def scrub(self) -> None:
        """SQLite's log keeps the pages from before a deletion until it is emptied."""
        if self.sqlite:
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _prepare_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
