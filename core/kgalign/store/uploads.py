"""Copying uploaded files into the blob store."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kgalign.store.records import StoredFile
from kgalign.store.references import new_folders
from kgalign.store.store import Store

NAME_BYTES = 200


@dataclass(frozen=True)
class Upload:
    part: str
    name: str
    contents: BinaryIO


def stored_name(name: str) -> str:
    """A harmless file name that still serves a reader as a hint, and a user in messages."""
    plain = re.sub(r"[^\w.-]", "_", re.split(r"[/\\]", name)[-1])
    return plain.encode()[-NAME_BYTES:].decode(errors="ignore").strip(".") or "file"


@contextmanager
def storing(
    store: Store, uploads: Sequence[Upload], check: Callable[[Upload, Path], None]
) -> Iterator[list[StoredFile]]:
    """The files, checked and saved. Those that no job or graph keeps are removed afterwards."""
    with new_folders(store, len(uploads)) as folders:
        with store.blobs.writing(*folders):
            files = [_copy(store, *each, check) for each in zip(uploads, folders, strict=True)]
            for stored in files:
                store.blobs.save(stored.key)
        yield files


def _copy(
    store: Store, upload: Upload, folder: str, check: Callable[[Upload, Path], None]
) -> StoredFile:
    key, digest = f"{folder}/{stored_name(upload.name)}", hashlib.sha256()
    path = store.blobs.new(key)
    with path.open("wb") as file:
        while block := upload.contents.read(2**20):
            digest.update(block)
            file.write(block)
    check(upload, path)
    size, sha256 = path.stat().st_size, digest.hexdigest()
    return StoredFile(part=upload.part, name=upload.name, size=size, sha256=sha256, key=key)
