"""Dates, in the spellings that people type.

Many can be read in several ways. The reading is chosen that suits the rest of the column, and that
gives dates which are written unambiguously elsewhere in either graph.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from kgalign.arrays import Doubles, Flags, Offsets
from kgalign.graph.text import flags, text
from kgalign.signals.literals.values.cells import Cells, numeric
from kgalign.signals.literals.values.numbers import Numbers

_MONTHS = (
    "january janvier januar janner enero gennaio janeiro januari",
    "february fevrier februar febrero febbraio fevereiro februari",
    "march mars marz marzo marco maart mrz",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dicembre dezembro",
)
_MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_GAP = r"(?:st|nd|rd|th|er)?(?:[-/.,' 年月]+(?:of |de )?)"
_TIME = r"(?:[t ,]+(?:at )?(?P<time>\d\d?:\d\d.*)|z|[+-]\d\d:\d\d)?"
_SPELLINGS = tuple(
    rf"^{pattern}{_TIME}$"
    for pattern in (
        rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?\+?(?P<a>\d{{4}}|\d\d?|\pL{{3,10}}){_GAP}"
        rf"(?P<b>\d\d?|\pL{{3,10}}){_GAP}(?P<c>\d{{4}}|\d\d?)[.日]?",
        r"(?P<a>\d\d?)(?P<b>[a-z]{3})(?P<c>\d{4}|\d\d)",
        r"(?P<a>(?:1\d|20)\d\d)(?P<b>[01]\d)(?P<c>[0-3]\d)",
    )
)
_ORDERS = ((2, 1, 0), (2, 0, 1), (0, 1, 2))
"""The places of year, month and day. Where nothing else decides, the first order wins."""
_CENTURIES = (1800, 1900, 2000)
USUAL_YEAR = 1985
"""With no other dates to go by, a two-digit year is read as the one nearest to this."""
SERIAL_ZERO = float(np.datetime64("1899-12-30").astype(int))
"""The day that spreadsheets count from."""


@dataclass(frozen=True, eq=False)
class Dates:
    cell: Offsets
    day: Doubles
    """Since 1970-01-01."""
    time: pa.Array
    """The digits of the time of day, without trailing zeros."""


def _days(year: Doubles, month: Doubles, day: Doubles) -> Doubles:
    """Count days since 1970. A date that the calendar does not have gives NaN."""
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = (m.astype("datetime64[D]").astype(np.float64) for m in (months, months + 1))
    valid = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(valid, first + day - 1, np.nan)


def _part(written: pa.Array) -> tuple[Doubles, Doubles, Doubles]:
    """Read one third of a date as a year, a month and a day, with NaN where it cannot be one."""
    encoded = written.dictionary_encode()
    words, index = encoded.dictionary, encoded.indices.to_numpy()
    number = numeric(pc.replace_substring_regex(words, r"\D", ""))
    length = pc.utf8_length(words).to_numpy()
    named = np.array([_MONTH_NUMBERS.get(anyascii(w), np.nan) for w in words.to_pylist()], float)
    # Two-digit years are told from the first century's by their sign.
    year = np.select([length == 4, length == 2], [number, number - 100], np.nan)
    short = np.where(length <= 2, number, np.nan)
    return year[index], np.fmax(short, named)[index], short[index]


def _reading(year: Doubles, month: Doubles, day: Doubles, known: Doubles) -> Doubles:
    """Give two-digit years the century that yields a known date, or else the nearest to those."""
    usual = 1970 + np.median(known) / 365.25 if len(known) else USUAL_YEAR
    years = np.stack([np.where(year < 0, year + 100 + century, year) for century in _CENTURIES])
    days = _days(years, month, day)
    merit = 1000 * np.isin(days, known) - np.nan_to_num(abs(years - usual))
    chosen: Doubles = days[merit.argmax(axis=0), np.arange(len(year))]
    return chosen


def read_dates(cells: Cells, among: Offsets) -> Dates:
    found = [cells.matching(pattern, among) for pattern in _SPELLINGS]
    cell = np.concatenate(found)
    parts = pa.concat_arrays(
        [pc.extract_regex(cells.written.take(c), p) for c, p in zip(found, _SPELLINGS, strict=True)]
    )
    thirds = [_part(parts.field(name)) for name in "abc"]
    orders = [[thirds[place][role] for role, place in enumerate(order)] for order in _ORDERS]

    whole = np.stack([_days(*order) for order in orders])
    certain = np.fmax.reduce(whole) == np.fmin.reduce(whole)
    known = np.unique(np.fmax.reduce(whole)[certain])
    days = np.stack([_reading(year, month, day, known) for year, month, day in orders])
    valid, recurs = ~np.isnan(days), np.isin(days, known) & ~certain
    suits = np.stack([2 * cells.column_share(cell, v) for v in valid])
    suits += np.stack([cells.column_share(cell, r) for r in recurs])
    day = days[(valid * (1 + suits + 0.3 * recurs)).argmax(axis=0), np.arange(len(cell))]

    # Digits alone may as well be a code, unless most of the column is dates.
    plainly = flags(pc.match_substring_regex(cells.written.take(cell), r"\pL{3}|\d{4}\D|\D\d{4}"))
    kept = ~np.isnan(day) & (plainly | (cells.column_share(cell, ~np.isnan(day)) > 0.7))
    time = pc.replace_substring_regex(parts.field("time").filter(kept), r"[+-].*|[\D0]*$|\D", "")
    return Dates(cell[kept], day[kept], time)


def serial_dates(cells: Cells, numbers: Numbers, dates: Dates, in_source: Flags) -> Dates:
    """Find the columns of spreadsheet serials: numbers that, as days, are the other graph's dates.

    `in_source` has a flag for each cell.
    """
    day = np.floor(numbers.value) + SERIAL_ZERO
    rows = np.flatnonzero(numbers.bare & (numbers.value > 0) & (numbers.value < 80_000))
    rows = rows[cells.column_share(numbers.cell[rows]) > 0.9]
    chosen = np.zeros(len(day), np.bool_)
    for side in (True, False):
        own = rows[in_source[numbers.cell[rows]] == side]
        others = np.unique(dates.day[in_source[dates.cell] != side])
        if not (len(own) and len(others)):
            continue
        cell, plain = numbers.cell[own], numbers.value[in_source[numbers.cell] != side]
        hits = cells.column_sum(cell, np.isin(day[own], others))
        inside = (day[own] > others[0] - 3650) & (day[own] < others[-1] + 3650)
        chosen[own] = (
            (hits > 0.2 * np.minimum(cells.column_sum(cell), len(others)))
            & (hits > 1.5 * cells.column_sum(cell, np.isin(numbers.value[own], plain)))
            & (cells.column_share(cell, inside) > 0.8)
        )
    return Dates(numbers.cell[chosen], day[chosen], text([""] * int(chosen.sum())))
