"""The files that a job leaves beside its answers."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgalign.store.blobs import BlobStore
from kgalign.store.keys import WORKSPACE, artifact_key, workspace_folder
from kgalign.store.queue import Claim
from kgalign.store.records import Artifact


class Workspace:
    """A folder for checkpoints and logs, which a later attempt finds again on any machine."""

    def __init__(self, blobs: BlobStore, job: str) -> None:
        self._blobs, self._key = blobs, workspace_folder(job)
        self.path = blobs.fetch_folder(self._key)
        self._saved = self._files()

    def save(self) -> list[Artifact]:
        files = self._files()
        for name in files:
            if files[name] != self._saved.get(name):
                with suppress(FileNotFoundError):
                    self._blobs.save(f"{self._key}/{name}")
        self._saved = files
        return [Artifact(name=f"{WORKSPACE}/{name}", size=files[name][0]) for name in sorted(files)]

    def _files(self) -> dict[str, tuple[int, int]]:
        files = {}
        for path in filter(lambda path: path.is_file(), self.path.rglob("*")):
            status = path.stat()
            files[path.relative_to(self.path).as_posix()] = (status.st_size, status.st_mtime_ns)
        return files


def save_arrays(
    blobs: BlobStore, claim: Claim, arrays: Mapping[str, NDArray[Any]]
) -> list[Artifact]:
    artifacts = []
    for name, array in arrays.items():
        key = artifact_key(claim.id, claim.attempt, f"{name}.npy")
        path = blobs.new(key)
        np.save(path, array, allow_pickle=False)
        blobs.save(key)
        artifacts.append(Artifact(name=f"{name}.npy", size=path.stat().st_size))
    return artifacts
