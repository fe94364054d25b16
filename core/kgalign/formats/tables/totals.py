"""Telling a spreadsheet's last row of totals from a record that happens to be called Total."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.formats.tables import words
from kgalign.formats.tables.table import Batch

ROUNDING = 0.002
"""How far, as a share of itself, a total may be from the sum of the rounded cells above it."""


def ends_in_totals(rows: Batch, id_place: int) -> bool:
    """Whether the last row is called Total, holds no words, and is no record like those above.

    It is none if one of its cells is its column's sum, or if all other ids are numbers or codes.
    """
    ids = rows.columns[id_place]
    if len(ids) < 2 or words.word(ids[-1].as_py()) not in words.TOTAL:
        return False
    others = [column for place, column in enumerate(rows.columns) if place != id_place]
    if not others or any(re.search(r"[^\W\d]", column[-1].as_py()) for column in others):
        return False
    if pc.match_substring_regex(ids[:-1], r"\d").true_count == len(ids) - 1:
        return True
    return any(_ends_in_sum(column, point) for column in others for point in ".,")


def _ends_in_sum(cells: pa.Array, point: str) -> bool:
    """`point` is the decimal mark. Currency signs and the marks between thousands are ignored."""
    bare = pc.replace_substring_regex(cells, rf"[^\d{point}-]", "")
    bare = pc.replace_substring(bare, point, ".")
    is_number = pc.match_substring_regex(bare, r"^-?\d+(\.\d+)?$")
    numbers = pc.if_else(is_number, bare, None).cast(pa.float64())
    total, above = numbers[-1].as_py(), pc.sum(numbers[:-1], min_count=2).as_py()
    return bool(total and above and abs(total - above) <= ROUNDING * abs(total))
