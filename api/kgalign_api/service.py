"""What every route works with."""

from dataclasses import dataclass
from typing import Annotated, Protocol

from fastapi import Depends, Request
from sqlalchemy import Table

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
    owner: str

    def find(self, table: Table, id_: str) -> Row:
        with self.store.database.reading() as connection:
            return find(connection, table, self.owner, id_)


async def service_of(request: Request) -> Service:
    state = request.app.state
    return Service(state.store, state.dispatcher, state.results, request.scope["owner"])


Served = Annotated[Service, Depends(service_of)]
