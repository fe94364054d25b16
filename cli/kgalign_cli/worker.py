"""`kgalign worker`: runs the jobs that a broker announces."""


def worker() -> None:
    """Run a Celery worker, one job at a time. Start more to run more at once."""
    from kgalign.errors import InputError
    from kgalign.store.deployment import from_environment
    from kgalign_cli.display import say
    from kgalign_cli.hosting import opened
    from kgalign_worker.broker import Broker
    from kgalign_worker.logs import log_to_stderr

    log_to_stderr()
    deployment = from_environment()
    if not deployment.broker_url:
        raise InputError(
            "Set this, as for the API. Without a broker, `kgalign serve` runs the jobs itself.",
            part="KGALIGN_BROKER_URL",
        )
    with opened(deployment) as store:
        say("The kgalign worker is waiting for jobs. Ctrl-C hands its job back and stops it.")
        Broker(store).consume()
