"""`kgalign serve`: the API, with a worker of its own when there is no broker."""

import logging
from typing import Annotated

from typer import Option

from kgalign.startup import keep_pandas_out

logger = logging.getLogger(__name__)


def serve(
    host: Annotated[
        str, Option(help="Where to listen. Beyond loopback, keys are needed.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
) -> None:
    """Run the service. Without KGALIGN_BROKER_URL it also runs the jobs."""
    keep_pandas_out()
    from kgalign.store.deployment import from_environment
    from kgalign_cli.hosting import hosted, listen
    from kgalign_worker.logs import log_to_stderr

    log_to_stderr()
    deployment = from_environment()
    with listen(host, port) as listener, hosted(deployment, listener) as (server, url):
        logger.info("kgalign is at %s and its API docs at %s/docs", url, url)
        if deployment.broker_url:
            logger.info("Jobs wait for `kgalign worker`. Ctrl-C stops the API.")
        else:
            logger.info("The data folder is %s. Ctrl-C stops the service.", deployment.data_dir)
        server.run([listener])
