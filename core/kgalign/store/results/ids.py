"""Finding an entity's row by its id, through a sorted array of hashes."""

import zlib
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from kgalign.alignment import BATCH
from kgalign.arrays import Hashes


def id_hash(entity: str) -> int:
    return zlib.crc32(entity.encode(errors="surrogatepass"))


def index_ids(ids: pa.Array) -> Hashes:
    """(rows,) sorted, each an id's hash in the high half and its row in the low half."""
    entries = np.arange(len(ids), dtype=np.uint64)
    encoded = ids.cast(pa.large_binary())
    for first in range(0, len(ids), BATCH):
        batch = encoded[first : first + BATCH].to_numpy(zero_copy_only=False)
        entries[first : first + BATCH] |= np.fromiter(map(zlib.crc32, batch), np.uint64) << 32
    entries.sort()
    return entries


def likely_rows(entries: Sequence[int], hash_: int) -> list[int]:
    """The rows whose ids have this hash."""
    rows, at = [], bisect_left(entries, hash_ << 32)
    while at < len(entries) and entries[at] >> 32 == hash_:
        rows.append(entries[at] & 0xFFFFFFFF)
        at += 1
    return rows
