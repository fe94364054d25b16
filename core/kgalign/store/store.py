"""One deployment's database and blob store, opened."""

from sqlalchemy import URL

from kgalign.errors import InputError
from kgalign.store.blobs import BlobStore
from kgalign.store.database import Database
from kgalign.store.deployment import Deployment


class Store:
    def __init__(self, deployment: Deployment) -> None:
        folder = deployment.data_dir.expanduser().resolve()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}.", part="KGALIGN_DATA_DIR") from None
        self.deployment = deployment
        self.database = Database(
            deployment.database_url or URL.create("sqlite", database=str(folder / "kgalign.db"))
        )
        self.blobs = BlobStore(deployment.storage_url or str(folder / "storage"), folder / "cache")

    def close(self) -> None:
        self.database.engine.dispose()
