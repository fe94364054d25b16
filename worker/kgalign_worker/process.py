"""The process that jobs run in. It is started, and has loaded the engine, before they arrive.

A process apart can be killed to cancel a job, and may die without taking its worker along.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgalign.errors import InputError
from kgalign.startup import keep_pandas_out
from kgalign.store.database import UNAVAILABLE
from kgalign.store.deployment import Deployment
from kgalign.store.problems import Problem, input_problem, problem
from kgalign.store.queue import Claim, ClaimLostError
from kgalign.store.store import Store
from kgalign.store.workers import QueueName
from kgalign_worker import logs

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ending:
    """With neither `error` nor `failure`, the queue needs to be told nothing more."""

    error: Problem | None = None
    """What trying again would not mend."""
    failure: str | None = None
    """What it might."""
    reusable: bool = True


@dataclass(frozen=True)
class Errand:
    """Helping with another worker's job, until something waits in one of `queues`."""

    job: str
    queues: Sequence[QueueName]


class JobProcess:
    def __init__(self, deployment: Deployment, aligns: bool) -> None:
        """One that only reads graphs does without the engine."""
        # Forking a process that has threads, as numba, torch and servers do, can hang.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        level = logging.getLogger("kgalign_worker").getEffectiveLevel()
        self._process = context.Process(target=_serve, args=(theirs, deployment, level, aligns))
        self._process.start()
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def begin(self, work: Claim | Errand) -> None:
        try:
            self._pipe.send(work)
        except OSError:
            self._process.kill()

    def ending(self, timeout: float, invite: Callable[[int], None] | None = None) -> Ending | None:
        """How the work ended, or None while it goes on. `invite` hears of its calls for help."""
        if not wait([self._pipe, self._process.sentinel], timeout):
            return None
        try:
            if self._pipe.poll():
                message: Ending | int = self._pipe.recv()
                if isinstance(message, Ending):
                    return message
                if invite:
                    invite(message)
                return None
        except (EOFError, OSError):
            pass
        self._process.join()
        status = self._process.exitcode
        cause = "was killed, perhaps for lack of memory" if status == -9 else f"ended with {status}"
        return Ending(failure=f"Its process {cause}.", reusable=False)

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(pipe: "Connection[Any, Any]", deployment: Deployment, level: int, aligns: bool) -> None:
    # Ctrl-C reaches this process too, but what follows is the worker's to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # When memory runs out, the system is to kill this process and not its worker or an API.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    logs.log_to_stderr(level)
    keep_pandas_out()
    store = Store(deployment)
    if aligns:
        from kgalign.warming import warm_up
        from kgalign_worker import work  # noqa: F401

        warm_up()
    while True:
        try:
            given = pipe.recv()
            if isinstance(given, Errand):
                pipe.send(_help(store, given))
            else:
                pipe.send(_attempt(store, given, pipe.send if deployment.broker_url else None))
        except (EOFError, OSError):
            return
        gc.collect()
        pa.default_memory_pool().release_unused()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _help(store: Store, errand: Errand) -> Ending:
    from kgalign_worker.helping import Helper

    logs.context = {"job": errand.job}
    try:
        Helper(store, errand.job, errand.queues).help()
    except Exception:
        logger.exception("Could not help with job %s, which will do without", errand.job)
    return Ending(reusable="torch" not in sys.modules)


def _attempt(store: Store, claim: Claim, invite: Callable[[int], None] | None) -> Ending:
    logs.context = claim.fields
    error = None
    try:
        if claim.kind == "job":
            from kgalign_worker.work import work

            work(store, claim, invite)
        else:
            from kgalign_worker.inputs import read_uploaded_graph

            read_uploaded_graph(store, claim)
    except ClaimLostError:
        pass
    except InputError as mistake:
        error = input_problem(mistake)
    except MemoryError:
        return Ending(failure="The worker ran out of memory.", reusable=False)
    except (OSError, *UNAVAILABLE) as fault:
        logger.exception("%s %s could not use its storage", claim.kind, claim.id)
        cause = getattr(fault, "strerror", None) or type(fault).__name__
        return Ending(failure=f"The worker could not use its storage: {cause}.", reusable=False)
    except Exception as fault:
        logger.exception("%s %s failed", claim.kind, claim.id)
        detail = f"kgalign failed with {type(fault).__name__}. The worker's log has the details."
        return Ending(error=problem(500, detail), reusable=False)
    # Only ending the process frees what torch holds, on a GPU above all.
    return Ending(error=error, reusable="torch" not in sys.modules)
