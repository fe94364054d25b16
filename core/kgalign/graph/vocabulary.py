"""Numbering texts as they stream in."""

import numpy as np
import pyarrow as pa

from kgalign.arrays import Indices
from kgalign.graph.text import TEXT, text

PENDING_BYTES = 32 << 20


class Vocabulary:
    """Holds each distinct text once. Texts wait until they outweigh it, so the work is linear."""

    def __init__(self) -> None:
        self._texts = text([])
        self._pending: list[tuple[str, pa.Array]] = []
        self._pending_bytes = 0
        self._numbers: dict[str, list[Indices]] = {}

    def add(self, column: str, texts: pa.Array | pa.ChunkedArray) -> None:
        """Append to a named column."""
        for piece in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
            self._pending.append((column, text(piece)))
            self._pending_bytes += piece.nbytes
        if self._pending_bytes > max(PENDING_BYTES, 3 * self._texts.nbytes):
            self._number()

    def texts(self) -> pa.Array:
        self._number()
        return self._texts

    def pop(self, column: str) -> Indices:
        """A column, as positions in `texts()`."""
        self._number()
        return np.concatenate([np.empty(0, np.int32), *self._numbers.pop(column, [])])

    def _number(self) -> None:
        pending = [(column, piece) for column, piece in self._pending if len(piece)]
        self._pending, self._pending_bytes = [], 0
        if not pending:
            return
        known = [self._texts] if len(self._texts) else []
        encoded = pa.chunked_array(known + [p for _, p in pending], TEXT).dictionary_encode()
        for (column, _), chunk in zip(pending, encoded.chunks[len(known) :], strict=True):
            self._numbers.setdefault(column, []).append(chunk.indices.to_numpy())
        self._texts = encoded.chunks[-1].dictionary
