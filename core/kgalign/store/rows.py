"""Reading jobs and graphs, always as their owner."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from sqlalchemy import Connection, RowMapping, Table, select

from kgalign.store.database import ID_PATTERN
from kgalign.store.problems import ProblemError

Row: TypeAlias = RowMapping


def find(
    connection: Connection, table: Table, owner: str, id_: str, part: str | None = None
) -> Row:
    query = select(table).where(table.c.id == id_, table.c.owner == owner)
    row = connection.execute(query).mappings().first() if re.match(ID_PATTERN, id_) else None
    if row is None:
        raise ProblemError(404, f"There is no {table.name[:-1]} {id_!r}.", part=part)
    return row


def newest(
    connection: Connection, table: Table, owner: str, before: str | None, limit: int, **equal: Any
) -> tuple[Sequence[Row], str | None]:
    """A page of rows, and the value of `before` for the next one."""
    given = {name: value for name, value in equal.items() if value is not None}
    query = select(table).filter_by(owner=owner, **given).order_by(table.c.id.desc())
    if before:
        query = query.where(table.c.id < before)
    rows = connection.execute(query.limit(limit + 1)).mappings().all()
    return rows[:limit], rows[limit - 1]["id"] if len(rows) > limit else None
