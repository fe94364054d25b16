"""`kgalign migrate`."""


def migrate() -> None:
    """Bring the database's schema up to date. `serve` and `worker` also do this as they start."""
    from kgalign.store.deployment import from_environment
    from kgalign_cli.display import say
    from kgalign_cli.hosting import opened

    with opened(from_environment()):
        say("The database is up to date.")
