"""Numbering texts as they stream in."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from kgalign.arrays import Indices
from kgalign.graph.text import TEXT, text

if TYPE_CHECKING:
    from kgalign.graph.text_table import TextTable

ROWS = 262_144
"""Numbered at once. The table makes room for all of them to be new."""
PENDING_BYTES = 32 << 20
"""Up to here texts wait for one call to Arrow, which takes less time than loading a kernel."""


class Vocabulary:
    """Holds each distinct text once. Add everything first, then take the texts and columns."""

    def __init__(self) -> None:
        self._table: TextTable | None = None
        self._pending: list[tuple[str, pa.Array]] = []
        self._bytes = 0
        self._numbers: dict[str, list[Indices]] = {}

    def add(self, column: str, texts: pa.Array | pa.ChunkedArray) -> None:
        """Append to a named column."""
        pieces = texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]
        for piece in map(text, pieces):
            self._pending += [(column, piece[at : at + ROWS]) for at in range(0, len(piece), ROWS)]
        self._bytes += texts.nbytes
        if self._bytes > PENDING_BYTES:
            from kgalign.graph.text_table import TextTable

            self._table = self._table or TextTable()
            for name, piece in self._pending:
                self._numbers.setdefault(name, []).append(self._table.number(piece))
            self._pending = []

    def so_far(self) -> pa.Array:
        """The texts that were added, perhaps with repeats."""
        numbered = self._table.texts() if self._table else text([])
        return pa.concat_arrays([numbered, *(piece for _, piece in self._pending)])

    def finish(self) -> pa.Array:
        """The distinct texts, in order of first appearance."""
        table, pending = self._table, self._pending
        self._table, self._pending = None, []
        if table or not pending:
            return table.texts() if table else text([])
        encoded = pa.chunked_array([piece for _, piece in pending], TEXT).dictionary_encode()
        for (column, _), chunk in zip(pending, encoded.chunks, strict=True):
            self._numbers.setdefault(column, []).append(chunk.indices.to_numpy())
        return encoded.chunks[-1].dictionary

    def pop(self, column: str) -> Indices:
        """A column, as positions in what `finish` gave."""
        return np.concatenate([np.empty(0, np.int32), *self._numbers.pop(column, [])])
