"""`kgalign serve`: the API, with a worker of its own when there is no broker."""

from typing import Annotated

from typer import Option

from kgalign.startup import keep_pandas_out


def serve(
    host: Annotated[
        str, Option(help="Where to listen. Beyond loopback, keys are needed.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
) -> None:
    """Run the service. Without KGALIGN_BROKER_URL it also runs the jobs."""
    keep_pandas_out()
    from kgalign.store.deployment import from_environment
    from kgalign_cli.display import say
    from kgalign_cli.hosting import hosted, listen
    from kgalign_worker.logs import log_to_stderr

    log_to_stderr()
    deployment = from_environment()
    with listen(host, port) as listener, hosted(deployment, listener) as (server, url):
        say(f"kgalign is at {url}, its API docs at {url}/docs")
        if deployment.broker_url:
            say("Jobs wait for `kgalign worker`. Ctrl-C stops the API.")
        else:
            say(f"The data folder is {deployment.data_dir}. Ctrl-C stops the service.")
        server.run([listener])
