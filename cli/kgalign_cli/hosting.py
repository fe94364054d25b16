"""Putting a deployment together: its store, its API and whatever runs its jobs."""

import gc
import signal
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from sqlalchemy.exc import DatabaseError

from kgalign.errors import InputError
from kgalign.store.deployment import Deployment
from kgalign.store.store import Store
from kgalign_migrations import upgrade

if TYPE_CHECKING:
    from uvicorn import Server

    from kgalign_worker.broker import Broker
    from kgalign_worker.embedded import EmbeddedWorker


@contextmanager
def opened(deployment: Deployment) -> Iterator[Store]:
    with closing(Store(deployment)) as store:
        try:
            upgrade(store.database)
        except DatabaseError as error:
            cause = f"The database cannot be used: {' '.join(str(error.orig).split())}"
            raise InputError(cause, part="KGALIGN_DATABASE_URL") from None
        yield store


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


@contextmanager
def hosted(deployment: Deployment, listener: socket.socket) -> Iterator[tuple["Server", str]]:
    """A server to run on the listening socket, and its URL."""
    host, port = listener.getsockname()[:2]
    # Uvicorn raises SIGTERM again once it has stopped. The running job must still be handed back.
    signal.signal(signal.SIGTERM, _exit)
    with opened(deployment) as store:
        dispatcher = _dispatcher(store)
        # The engine loads in the job's process while the API loads in this one.
        with dispatcher.running():
            import uvicorn

            from kgalign_api.app import create_app
            from kgalign_api.guard import is_loopback

            config = uvicorn.Config(
                create_app(store, dispatcher, exposed=not is_loopback(host)),
                log_config=None,
                access_log=False,
                ws="none",
                timeout_graceful_shutdown=3,
            )
            gc.freeze()
            yield uvicorn.Server(config), f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _dispatcher(store: Store) -> "Broker | EmbeddedWorker":
    if store.deployment.broker_url:
        from kgalign_worker.broker import Broker

        return Broker(store)
    from kgalign_worker.embedded import EmbeddedWorker

    return EmbeddedWorker(store)


def _exit(*_: object) -> None:
    raise SystemExit(0)
