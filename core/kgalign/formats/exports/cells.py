"""Columns as the cells of a delimited file, a whole column at a time."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.answer import DECIMALS
from kgalign.graph.text import TEXT, buffers, joined

SCALE = 10**DECIMALS


def quoted(texts: pa.Array) -> pa.Array:
    return joined('"', pc.replace_substring(texts, '"', '""'), '"')


def quoted_for_tsv(texts: pa.Array) -> pa.Array:
    """As RFC 4180 asks: only the cells that need it."""
    _, data = buffers(texts)
    if not (data.min(initial=255) <= ord("\r") or (data == ord('"')).any()):
        return texts
    return pc.if_else(pc.match_substring_regex(texts, '["\t\r\n]'), quoted(texts), texts)


def decimal(probability: pa.Array) -> pa.Array:
    steps = pc.round(pc.multiply(probability.cast(pa.float64()), float(SCALE)))
    return _decimals().take(steps.cast(pa.int32()))


def cells(delimiter: str, *columns: pa.Array | str) -> pa.Array:
    """Join columns row by row. A null is an empty cell."""
    parts = [pa.scalar(c, TEXT) if isinstance(c, str) else c.cast(TEXT) for c in columns]
    return pc.binary_join_element_wise(*parts, pa.scalar(delimiter, TEXT), null_handling="replace")


def lines(delimiter: str, *columns: pa.Array | str, end: str = "\n") -> bytes:
    return buffers(cells("", cells(delimiter, *columns), end))[1].tobytes()


@cache
def _decimals() -> pa.Array:
    """Every probability that can be shown: looking one up is far quicker than formatting it."""
    digits = pc.ascii_lpad(pa.array(np.arange(SCALE + 1)).cast(TEXT), DECIMALS + 1, "0")
    return pc.binary_replace_slice(digits, 1, 1, ".")
