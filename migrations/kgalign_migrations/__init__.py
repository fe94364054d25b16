"""The database's Alembic migrations, which every service process applies as it starts."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from kgalign.errors import InputError
from kgalign.store.database import Database


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(database: Database, revision: str = "head") -> None:
    """Bring the schema up to date in one transaction, however many processes start together."""
    config = alembic_config()
    with database.writing("migrations") as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise InputError(
                f"A newer kgalign, or another program, made this database. {error}",
                part="KGALIGN_DATABASE_URL",
            ) from None
