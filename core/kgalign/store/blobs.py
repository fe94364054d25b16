"""Files under keys, in a folder or behind any fsspec URL.

Readers and writers always work on a local path. For a folder that is the blob itself; for a
remote store it is a copy in this machine's cache.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import fsspec
from fsspec.implementations.local import LocalFileSystem

from kgalign.errors import InputError

CACHE_SECONDS = 7 * 24 * 3600


class BlobStore:
    def __init__(self, url: str, cache: Path) -> None:
        try:
            self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(str(error), part="KGALIGN_STORAGE_URL") from None
        self.remote = not isinstance(self._files, LocalFileSystem)
        self._folder = cache if self.remote else Path(self._root)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def new(self, key: str) -> Path:
        """Where to write a blob before `save`."""
        path = self._folder / key
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    @contextmanager
    def writing(self, *folders: str) -> Iterator[None]:
        """What a failure leaves half written goes at once, since it may have filled the disk."""
        try:
            yield
        except OSError:
            for key in folders:
                shutil.rmtree(self._folder / key, ignore_errors=True)
            raise

    def save(self, key: str) -> None:
        """Make what was written durable, and visible to other machines."""
        path = self._folder / key
        if self.remote:
            with _reaching():
                self._files.makedirs(self._remote(key).rpartition("/")[0], exist_ok=True)
                self._files.put_file(str(path), self._remote(key))
            return
        folders = path.parents[: len(Path(key).parts)] if os.name == "posix" else ()
        for entry in (path, *folders):
            descriptor = os.open(entry, os.O_RDONLY if entry.is_dir() else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def fetch(self, key: str) -> Path:
        """The local path of a blob that never changes."""
        path = self._folder / key
        if self.remote and not path.exists():
            # Beside the blob, so that what a crash leaves goes when the blob does.
            with TemporaryDirectory(prefix=".", dir=self.new(key).parent) as partial, _reaching():
                self._files.get_file(self._remote(key), f"{partial}/blob")
                Path(partial, "blob").replace(self.new(key))
        return path

    def fetch_folder(self, key: str) -> Path:
        """A local folder with the latest saved state of the blobs under `key`."""
        if self.remote:
            self.uncache(key)
            with _reaching():
                names = self._files.find(self._remote(key))
            for name in names:
                self.fetch(key + name.removeprefix(self._remote(key)))
        folder = self.new(key)
        folder.mkdir(exist_ok=True)
        return folder

    def remove(self, key: str) -> None:
        """Remove a folder of blobs, if it is there."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder / key)
        if self.remote:
            with suppress(FileNotFoundError), _reaching():
                self._files.rm(self._remote(key), recursive=True)

    def cached(self, *patterns: str) -> list[str]:
        """The folders of which this machine has copies, among those that match."""
        folders = (self._folder.glob(f"{pattern}/") for pattern in patterns if self.remote)
        return [path.relative_to(self._folder).as_posix() for path in chain(*folders)]

    def is_stale(self, key: str) -> bool:
        """Whether nothing in a cached folder has been fetched or written for long."""
        folder, since = self._folder / key, time.time() - CACHE_SECONDS
        try:
            return all(path.stat().st_mtime < since for path in chain([folder], folder.rglob("*")))
        except FileNotFoundError:
            return False

    def uncache(self, key: str) -> None:
        if self.remote:
            shutil.rmtree(self._folder / key, ignore_errors=True)

    def uncache_removed(self, key: str, before: str) -> None:
        """Drop copies of the folders in `key` that the store has lost, among names `before`."""
        for folder in self.cached(f"{key}/*"):
            with _reaching():
                if folder < f"{key}/{before}" and not self._files.find(self._remote(folder)):
                    self.uncache(folder)

    def check(self) -> None:
        """Raise unless the store can be reached."""
        if self.remote:
            self._files.exists(self._remote("jobs"))
        elif not os.access(self._folder, os.W_OK):
            raise PermissionError(self._folder)

    def _remote(self, key: str) -> str:
        return f"{self._root}/{key}"


@contextmanager
def _reaching() -> Iterator[None]:
    """Each remote file system has errors of its own. All mean that it cannot be used just now."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        raise OSError(f"{type(error).__name__}: {error}") from error
