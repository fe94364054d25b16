"""`kgalign worker`: runs the jobs that a broker announces."""

import logging
from enum import StrEnum
from typing import Annotated

from typer import Option

from kgalign.errors import InputError

logger = logging.getLogger(__name__)


class Queue(StrEnum):
    cpu = "cpu"
    gpu = "gpu"


def worker(
    queue: Annotated[
        list[Queue] | None,
        Option(help="Repeatable. By default cpu, and gpu too if this machine has a free one."),
    ] = None,
    gpus: Annotated[
        int, Option(min=1, help="How many to hold, for jobs that train on several.")
    ] = 1,
) -> None:
    """Run a Celery worker, one job at a time. Start more to run more at once."""
    from kgalign.store.deployment import from_environment
    from kgalign.store.workers import QUEUES
    from kgalign_cli.hosting import opened
    from kgalign_worker.broker import Broker
    from kgalign_worker.gpus import own_gpus
    from kgalign_worker.logs import log_to_stderr

    log_to_stderr()
    deployment = from_environment()
    if not deployment.broker_url:
        raise InputError(
            "Set this, as for the API. Without a broker, `kgalign serve` runs the jobs itself.",
            part="KGALIGN_BROKER_URL",
        )
    asked = set(queue or Queue)
    with own_gpus(gpus if Queue.gpu in asked else 0) as held:
        if Queue.gpu in asked and (queue or gpus > 1) and len(held) < gpus:
            raise InputError(
                f"The worker needs {gpus} GPU(s), and {len(held)} of this machine's are free."
            )
        queues = [name for name in QUEUES if name in asked and (name == "cpu" or held)]
        with opened(deployment) as store:
            logger.info(
                "The worker takes %s jobs. Ctrl-C hands its job back.", " and ".join(queues)
            )
            Broker(store).consume(queues)


def workers(
    here: Annotated[bool, Option("--here", help="Only those of this host.")] = False,
) -> None:
    """List the live workers with their queues and memory. The exit status is 1 if there is none."""
    import socket

    from kgalign.store.deployment import from_environment
    from kgalign.store.workers import live_workers
    from kgalign_cli.hosting import opened

    with opened(from_environment()) as store, store.database.reading() as connection:
        live = live_workers(connection)
    live = [each for each in live if not here or each.id.startswith(f"{socket.gethostname()}:")]
    for each in live:
        print(each.id, ",".join(each.queues), f"{each.memory / 1e9:.1f} GB", sep="\t")
    raise SystemExit(0 if live else 1)
