"""What every route works with."""

from dataclasses import dataclass
from typing import Annotated, Protocol

from fastapi import Depends, Request
from sqlalchemy import Table

from kgalign.store.access import Caller
from kgalign.store.rows import Row, find
from kgalign.store.store import Store
from kgalign_api.open_results import OpenResults


class Dispatcher(Protocol):
    def dispatch(self, id_: str) -> None:
        """Tell a worker of work that the queue already holds."""

    def check(self) -> None:
        """Raise unless that can be done."""


@dataclass(frozen=True)
class Service:
    """The service as one owner sees it."""

    store: Store
    dispatcher: Dispatcher
    results: OpenResults
    caller: Caller

    @property
    def owner(self) -> str:
        return self.caller.owner

    def find(self, table: Table, id_: str, part: str | None = None) -> Row:
        with self.store.database.reading() as connection:
            return find(connection, table, self.owner, id_, part)


async def service_of(request: Request) -> Service:
    state, caller = request.app.state, request.scope["caller"]
    results = state.results if caller.job is None else state.results.only(caller.job)
    return Service(state.store, state.dispatcher, results, caller)


Served = Annotated[Service, Depends(service_of)]
