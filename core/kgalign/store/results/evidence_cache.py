"""The file that keeps a job's evidence, so that explaining a pair need not build it again.

It holds the kernels' own arrays and is no part of the stored format. Only the code that wrote it
reads it, and it may be deleted at any time.
"""

import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from kgalign.store.array_file import read_arrays, write_arrays
from kgalign.store.blobs import BlobStore

EVIDENCE_FILE = "evidence-cache.arrow"


@cache
def _code_digest() -> str:
    """Hash the code that makes and reads evidence, so that no version is kept by hand."""
    sources = sorted(Path(str(files("kgalign"))).glob("signals/**/*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def write_evidence(blobs: BlobStore, folder: str, evidence: Mapping[str, Any]) -> None:
    write_arrays(blobs.new(f"{folder}/{EVIDENCE_FILE}"), {**evidence, "code": _code_digest()})
    blobs.save(f"{folder}/{EVIDENCE_FILE}")


def read_evidence(blobs: BlobStore, folder: str) -> dict[str, Any]:
    """Give nothing if there is no cache, or if other code wrote it."""
    try:
        values = read_arrays(blobs.fetch(f"{folder}/{EVIDENCE_FILE}"))
    except FileNotFoundError:
        return {}
    return values if values.pop("code") == _code_digest() else {}
