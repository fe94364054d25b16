"""Places on the globe, given as one point or in a column each for latitude and longitude."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Doubles, Offsets
from kgalign.graph.text import flags, joined, text
from kgalign.signals.literals.values.cells import Cells, numeric

EARTH_RADIUS = 6371.0
"""In kilometres."""
_LATITUDE = re.compile(r"(?i:latitud[eo]?|breitengrad)|(?<![a-z])(?:lat|LAT)(?![a-z])|Lat(?![a-z])")
_LONGITUDE = (
    r"(?:longt?itud[eo]?|langengrad|längengrad|long|lon|lng)"  # `longtitude` is a common slip.
)
_DEGREES = r"[-+]?\d{1,3}(?:\.\d+)?(?:e-\d+)?"
_FINE = r"[-+]?\d{1,3}\.\d{2,}"
_POINT = rf"^(?:<[^>]*> *|srid=\d+;)?point ?\( ?(?P<x>{_DEGREES}) +(?P<y>{_DEGREES}) ?\)$"
_PAIR = rf"^(?:geo:|[(\[@])? ?(?P<y>{_FINE})°?(?: ?[,;/] ?| +)(?P<x>{_FINE})°? ?[)\]]?$"
_ANGLE = (
    r"(?P<{0}d>[-+]?\d{{1,3}}(?:[.,]\d+)?(?:e-\d+)?)(?:[°º] ?(?:(?P<{0}m>\d\d?(?:\.\d+)?)['′] ?)?"
    r"(?:(?P<{0}s>\d\d?(?:\.\d+)?)(?:\"|″|''))?)? ?(?P<{0}h>[{1}]{2})"
)
_JOINER = " ↔ "
_COLUMNS = f"^{_ANGLE.format('y', 'ns', '?')}{_JOINER}{_ANGLE.format('x', 'ew', '?')}$"
_COMPASS = f"^{_ANGLE.format('y', 'ns', '')}[,;]? ?{_ANGLE.format('x', 'ew', '')}$"


@dataclass(frozen=True, eq=False)
class Points:
    cell: Offsets
    latitude: Doubles
    longitude: Doubles

    def positions(self) -> Doubles:
        """(points, 3) in kilometres from the Earth's centre."""
        north, east = np.radians(self.latitude), np.radians(self.longitude)
        unit = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        positions: Doubles = EARTH_RADIUS * np.stack(unit, axis=1)
        return positions

    def spellings(self) -> pa.Array:
        """Spell each point as the grid squares that hold it, so that near points share words."""
        words = []
        for name, per_degree in (("a", 1), ("b", 8), ("c", 64), ("d", 100_000)):
            row = np.round((self.latitude + 90) * per_degree).astype(np.int64)
            column = np.round((self.longitude % 360) * per_degree).astype(np.int64)
            words += [f" 9{ord(name)}", text(pa.array(row * 361 * per_degree + column))]
        return joined(*words)


def coordinate_columns(names: list[str]) -> list[tuple[int, int]]:
    """Find the columns of latitude and longitude whose names are otherwise the same."""
    found = []
    for number, name in enumerate(names):
        if parts := list(_LATITUDE.finditer(name)):
            before, after = name[: parts[-1].start()], name[parts[-1].end() :]
            partner = re.compile(re.escape(before) + _LONGITUDE + re.escape(after), re.IGNORECASE)
            found += [(number, i) for i, other in enumerate(names) if partner.fullmatch(other)][:1]
    return found


def as_one_cell(latitude: pa.Array, longitude: pa.Array) -> pa.Array:
    """Join the two columns' texts in the way that `read_points` takes them."""
    return joined(pc.utf8_trim_whitespace(latitude), _JOINER, pc.utf8_trim_whitespace(longitude))


def _number(texts: pa.Array) -> Doubles:
    return numeric(pc.replace_substring(pc.utf8_ltrim(texts, "+"), ",", "."))


def _angle(parts: pa.Array, axis: str) -> Doubles:
    degrees, minutes, seconds = (np.nan_to_num(_number(parts.field(axis + n))) for n in "dms")
    sign = np.where(flags(pc.is_in(parts.field(axis + "h"), text("sw"))), -1, 1)
    angle: Doubles = sign * np.copysign(abs(degrees) + minutes / 60 + seconds / 3600, degrees)
    return angle


def read_points(cells: Cells, among: Offsets) -> Points:
    rows = []
    for pattern in (_POINT, _PAIR, _COLUMNS, _COMPASS):
        cell = cells.matching(pattern, among)
        parts = pc.extract_regex(cells.written.take(cell), pattern)
        if pattern in (_COLUMNS, _COMPASS):
            north, east = _angle(parts, "y"), _angle(parts, "x")
        else:
            north, east = _number(parts.field("y")), _number(parts.field("x"))
        if pattern == _PAIR:
            # GeoJSON puts the longitude first, which shows where that exceeds 90°.
            swapped = cells.column_sum(cell, 1.0 * (abs(north) > 90) - (abs(east) > 90)) > 0
            north, east = np.where(swapped, [east, north], [north, east])
        valid = (abs(north) <= 90) & (abs(east) <= 360)
        rows.append((cell[valid], north[valid], east[valid]))
    return Points(*map(np.concatenate, zip(*rows, strict=True)))
