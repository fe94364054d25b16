"""Placeholders: what people write in a cell when they do not know its value."""

import numpy as np
import pyarrow.compute as pc

from kgalign.arrays import Flags
from kgalign.graph.text import flags, text
from kgalign.signals.literals.values.cells import Cells
from kgalign.sorting import maxima

_ALWAYS = (
    *("n/a", "n.a.", "n.a", "n\\a", "#n/a", "null", "\\n", "undefined", "unknown", "unspecified"),
    *("not available", "not applicable", "not known", "not specified", "not provided", "no data"),
    *(
        "tbd",
        "tba",
        "#value!",
        "#ref!",
        "#div/0!",
        "0/0",
        "0,0",
        "0, 0",
        "0000-00-00",
        "00/00/0000",
    ),
)
_IF_REPEATED = (
    "na",
    "nan",
    "nat",
    "nil",
    "none",
    "missing",
    "blank",
    "empty",
    "unk",
    "-999",
    "-9999",
)
"""Each of these is also some thing's real name or value."""
_FILLER = r"^([-0 ()]{5,}|9{3}[-9 ]{4,}|x{3,})$"
DAYS = np.array(["0001-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "9999-12-31"], "M8[D]")
"""The dates that databases and spreadsheets use for none."""
LEAST_REPEATS, LEAST_DISTINCT = 5, 20


def placeholders(cells: Cells) -> Flags:
    """Flag the usual words for no value, and one value that fills a column of unique ones."""
    bare = pc.utf8_trim(cells.written, "()[]<>")
    found = flags(pc.is_in(bare, text(_ALWAYS))) | flags(pc.match_substring_regex(bare, _FILLER))
    found |= flags(pc.is_in(bare, text(_IF_REPEATED))) & (cells.count > 1)

    column, count = cells.column, cells.count.astype(np.float32)
    distinct, total = np.bincount(column), np.bincount(column, count)
    commonest = count == maxima(column, count, len(distinct))[column]
    commonest &= np.bincount(column, commonest)[column] == 1
    second = maxima(column, count * ~commonest, len(distinct))[column]
    otherwise_unique = distinct[column] > np.maximum(0.9 * (total[column] - count), LEAST_DISTINCT)
    filler: Flags = commonest & otherwise_unique & (count >= LEAST_REPEATS * second)
    return found | filler
