"""Numbers, with either decimal mark, grouped digits, a currency or a unit."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from kgalign.arrays import Doubles, Flags, Offsets
from kgalign.graph.text import flags
from kgalign.signals.literals.values.cells import Cells, numeric

_PLAIN = r"^-?(\d{1,15}|\d{1,15}\.(\d{1,2}|\d{4,})|0\.\d{3})$"
_SPACE = r" '’\x{a0}\x{202f}"
_PARTS = (
    rf"^(?P<sign>[-+−]?)(?P<currency>(?:\p{{Sc}}|usd|eur|gbp) ?)?(?P<minus>-?)"
    rf"(?P<digits>(?:\d[\d.,{_SPACE}]*|[.,]\d*)?\d)(?P<exponent>e[-+]?\d{{1,2}})?"
    r"(?P<unit> ?(?:\p{Sc}|%|° ?[cf]?|[a-zµ]{1,4}(?:[/²³][a-z]?)?\.?))?$"
)


def _style(group: str, mark: str) -> str:
    return rf"^([1-9]\d{{0,2}}([{group}{_SPACE}]\d{{3}}){{1,4}}|\d{{0,15}})([{mark}]\d+)?$"


@dataclass(frozen=True, eq=False)
class Numbers:
    cell: Offsets
    value: Doubles
    bare: Flags
    """The cell holds no unit or currency, so the value says all that it does."""


def read_numbers(cells: Cells, among: Offsets) -> Numbers:
    """Find the numbers among some cells. Their column decides whether `1,234` is over 1,000."""
    plain = cells.matching(_PLAIN, among)
    rest = cells.matching(_PARTS, np.setdiff1d(among, plain, assume_unique=True))
    parts = pc.extract_regex(cells.written.take(rest), _PARTS)
    digits = parts.field("digits")
    with_point, with_comma = (
        flags(pc.match_substring_regex(digits, _style(*marks))) for marks in (",.", ".,")
    )
    fractional = flags(pc.match_substring(cells.written.take(plain), "."))
    both = np.concatenate([rest, plain])
    votes = np.concatenate([with_comma * 1.0 - with_point, -1.0 * fractional])
    comma = with_comma & (~with_point | (cells.column_sum(both, votes)[: len(rest)] > 0))

    by_point, by_comma = (pc.replace_substring_regex(digits, f"[^0-9{m}]", "") for m in ".,")
    cleaned = pc.if_else(comma, pc.replace_substring(by_comma, ",", "."), by_point)
    valid = with_point | with_comma
    exponent = numeric(pc.utf8_ltrim(parts.field("exponent"), "e+"))
    value = numeric(cleaned.filter(valid)) * 10 ** np.nan_to_num(exponent[valid])
    has = {
        name: flags(pc.match_substring_regex(parts.field(name), r"[^+]"))[valid]
        for name in ("sign", "minus", "currency", "unit")
    }
    cell = np.concatenate([plain, rest[valid]])
    value = np.concatenate(
        [numeric(cells.written.take(plain)), np.where(has["sign"] | has["minus"], -value, value)]
    )
    bare = np.concatenate([np.ones(len(plain), np.bool_), ~(has["currency"] | has["unit"])])
    # Among texts, `12 Elms` is no quantity.
    kept = bare | (cells.column_share(cell) > 0.8)
    return Numbers(cell[kept], value[kept], bare[kept])
