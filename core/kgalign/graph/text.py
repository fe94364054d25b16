"""Text as Arrow holds it here: `large_string` arrays in one piece."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Codes, Flags, Indices, Offsets

TEXT = pa.large_string()
ABSOLUTE_IRI = r"^[A-Za-z][A-Za-z0-9+.-]*:"


def text(values: pa.Array | pa.ChunkedArray | Iterable[str | None]) -> pa.Array:
    if isinstance(values, pa.ChunkedArray):
        return values.cast(TEXT).combine_chunks()
    return values.cast(TEXT) if isinstance(values, pa.Array) else pa.array(values, TEXT)


def buffers(texts: pa.Array) -> tuple[Offsets, Codes]:
    """(texts + 1,) offsets from 0, and the UTF-8 bytes that they divide."""
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, 8 * texts.offset)
    return offsets - offsets[0], np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]


def flags(mask: pa.Array) -> Flags:
    result: Flags = pc.fill_null(mask, False).to_numpy(zero_copy_only=False, writable=True)
    return result


def among(texts: pa.Array, wanted: Iterable[str]) -> Flags:
    """(texts,) whether each is one of the wanted ones."""
    return flags(pc.is_in(texts, text(list(wanted))))


def positions(wanted: pa.Array, among: pa.Array) -> Indices:
    """(wanted,) where each first is, or -1."""
    found: Indices = pc.index_in(wanted, among, skip_nulls=True).fill_null(-1).to_numpy()
    return found.copy()


def plain_numbers(ids: pa.Array) -> pa.Array:
    """Whole numbers without the zeros that spreadsheets add and remove: 00900 and 900.0 are 900."""
    return pc.replace_substring_regex(ids, r"^0*(\d+?)(\.0*)?$", r"\1")


def joined(*pieces: pa.Array | str) -> pa.Array:
    """Row by row concatenation. A row with a null piece is null."""
    cells = [pa.scalar(p, TEXT) if isinstance(p, str) else p.cast(TEXT) for p in (*pieces, "")]
    return pc.binary_join_element_wise(*cells)
