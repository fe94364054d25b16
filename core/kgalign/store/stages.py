"""Where the time of succeeded jobs went, in total."""

from collections.abc import Mapping

from sqlalchemy import Connection
from sqlalchemy.dialects import postgresql, sqlite

from kgalign.store.tables import stage_times


def add_stage_times(connection: Connection, seconds: Mapping[str, float]) -> None:
    # In one order, so that two transactions cannot wait for each other.
    rows = [{"stage": stage, "jobs": 1, "seconds": seconds[stage]} for stage in sorted(seconds)]
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    new = dialect.insert(stage_times).values(rows)
    totals = {name: stage_times.c[name] + new.excluded[name] for name in ("jobs", "seconds")}
    connection.execute(new.on_conflict_do_update(index_elements=["stage"], set_=totals))
