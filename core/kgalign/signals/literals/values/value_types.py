"""Giving each cell a type, a standard spelling and, if it is a quantity, a position."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Codes, Doubles, Flags, Offsets
from kgalign.graph.text import flags, joined, text
from kgalign.signals.literals.spelling import (
    EAST_ASIAN_LETTER,
    MINUS,
    POINT,
    share_matching,
    spelled,
)
from kgalign.signals.literals.values.cells import Cells
from kgalign.signals.literals.values.coordinates import read_points
from kgalign.signals.literals.values.dates import read_dates, serial_dates
from kgalign.signals.literals.values.numbers import read_numbers
from kgalign.signals.literals.values.placeholders import DAYS, placeholders
from kgalign.summary import ValueType
from kgalign.threads import in_parallel, together

TYPES: tuple[ValueType, ...] = get_args(ValueType)
TEXT, CODE, NUMBER, DATE, COORDINATES = range(len(TYPES))
LONGEST_QUANTITY = 100
"""In bytes. A longer text is not tried as a number, a date or a point."""
_CODE = r"^(\S*\d\S*|[-\d ()+./]+)$"
_LOSSLESS = r"[\PL\p{Latin}\p{Cyrillic}\p{Greek}]+"


@dataclass(frozen=True, eq=False)
class TypedCells:
    """Each array has a row for each cell."""

    type: Codes
    """A position in TYPES."""
    spelling: pa.Array
    """Empty for a placeholder."""
    position: Doubles
    """(cells, 3) such that quantities of one type are as near as their positions are."""
    original_letters: pa.Array
    """Those that transliteration may have merged with others, such as Chinese homophones."""


def _number_spellings(values: Doubles) -> pa.Array:
    whole = (values == np.round(values)) & (abs(values) < 1e16)
    # Single precision is what many exports have, so further digits would be noise.
    rounded = text(pa.array(np.where(whole, 0, values).clip(-1e38, 1e38).astype(np.float32)))
    digits = pc.if_else(whole, text(pa.array(np.where(whole, values, 0).astype(np.int64))), rounded)
    return pc.replace_substring(pc.replace_substring(digits, "-", MINUS), ".", POINT)


def _date_spellings(day: Doubles, time: pa.Array) -> pa.Array:
    """The year is one word, and the month and day are another."""
    iso = text(pa.array(day.astype(np.int32), pa.date32()))
    year, month, rest = (pc.utf8_slice_codeunits(iso, *span) for span in ((0, 5), (5, 7), (8, 10)))
    return joined(year, month, rest, " ", time)


def type_cells(cells: Cells, in_source: Flags) -> TypedCells:
    """`in_source` flags the cells of the source graph."""
    count = len(cells)
    kind, position = np.full(count, TEXT, np.uint8), np.zeros((count, 3))
    blank = placeholders(cells)
    short = np.flatnonzero(pc.binary_length(cells.written).to_numpy() <= LONGEST_QUANTITY)
    with_digits = cells.matching(r"\d", short[~blank[short]])
    kind[cells.matching(_CODE, with_digits)] = CODE
    points, (numbers, dates) = together(
        lambda: read_points(cells, with_digits),
        lambda: (read_numbers(cells, with_digits), read_dates(cells, with_digits)),
    )

    # A later spelling of a cell replaces an earlier one.
    rewritten: list[tuple[Offsets, pa.Array]] = []
    kind[numbers.cell], position[numbers.cell, 0] = NUMBER, np.arcsinh(numbers.value)
    rewritten.append((numbers.cell[numbers.bare], _number_spellings(numbers.value[numbers.bare])))
    for found in (serial_dates(cells, numbers, dates, in_source), dates):
        kind[found.cell], position[found.cell, 0] = DATE, found.day
        blank[found.cell] = np.isin(found.day, DAYS.astype(np.float64))
        rewritten.append((found.cell, _date_spellings(found.day, found.time)))
    kind[points.cell], position[points.cell] = COORDINATES, points.positions()
    blank[points.cell] = (points.latitude == 0) & (points.longitude == 0)
    rewritten += [
        (points.cell, points.spellings()),
        (np.flatnonzero(blank), text([""] * blank.sum())),
    ]

    is_text = np.ones(count, np.bool_)
    is_text[np.concatenate([cell for cell, _ in rewritten])] = False
    sides = [np.flatnonzero(is_text & (in_source == side)) for side in (True, False)]
    texts = [cells.written.take(cell) for cell in sides]
    east_asian = [share_matching(side, EAST_ASIAN_LETTER) for side in texts]
    keep = min(east_asian) > 0.5 and abs(east_asian[0] - east_asian[1]) < 0.3
    spellings = in_parallel(lambda side: spelled(side, keep_east_asian=keep), texts)
    rewritten += zip(sides, spellings, strict=True)

    row, first = np.empty(count, np.int64), 0
    for cell, _ in rewritten:
        row[cell] = first + np.arange(len(cell))
        first += len(cell)
    foreign = is_text & ~flags(pc.string_is_ascii(cells.written))
    letters = pc.replace_substring_regex(cells.written.filter(foreign), _LOSSLESS, "")
    return TypedCells(
        kind,
        pa.concat_arrays([spelling for _, spelling in rewritten]).take(row),
        position,
        pa.concat_arrays([text([""]), letters]).take(foreign.cumsum() * foreign),
    )
