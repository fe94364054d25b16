"""One spelling for texts that say the same: case, accents, script, numbers and dates."""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from kgalign.graph.text import text

LONGEST = 600
"""Characters of a literal that are read."""
FOREIGN_LETTER = r"[^\PL\p{Latin}]"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBER = re.compile(
    r"([+-]?)(\d{1,3}(?:([, '.])\d{3})(?:\3\d{3})*|\d+)(?:[.,](\d+))?(e[+-]?\d{1,2})?"
)
_MONTH, _DAY = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = r"(?:[t ](?P<time>\d\d?:\d\d.*)|z|[+-]\d\d:\d\d)?"
_DATES = [
    re.compile(pattern + _TIME)
    for pattern in (
        r"\+?(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>(?:1\d|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-2]\d|3[01])",
        r"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})",
        rf"{_DAY}[-. ]+{_MONTH}[-, ]+(?P<year>\d{{4}})",
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
    )
]


def _quantity(value: str) -> str:
    for pattern in _DATES:
        if date := pattern.fullmatch(value):
            parts = date.groupdict()
            month = _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts["month"])
            # Sorted, because 03/04 is March in one country and April in another.
            low, high = sorted((month, int(parts["day"])))
            time = re.sub(r"[\D0]*$|\D", "", parts["time"] or "")
            return f"{parts['year']} d{low:02}{high:02} {time}"
    if number := _NUMBER.fullmatch(value):
        sign, whole, separator, fraction, exponent = number.groups()
        if separator == "." and whole.count(".") == 1 and not fraction:
            whole, fraction = whole.split(".")
        whole = re.sub(r"\D", "", whole)
        if fraction or exponent:
            whole = format(float(f"{whole}.{fraction or 0}{exponent or ''}"), ".15g")
        return ("m" if sign == "-" else "") + whole.replace(".", "p").replace("-", "m")
    return value


def _rewritten(
    texts: pa.Array, pattern: str, rewrite: Callable[[list[str]], list[str]]
) -> pa.Array:
    chosen = pc.match_substring_regex(texts, pattern)
    return pc.replace_with_mask(texts, chosen, text(rewrite(texts.filter(chosen).to_pylist())))


def foreign_share(texts: pa.Array) -> float:
    """The share of texts that have letters outside the Latin script."""
    return float(pc.mean(pc.match_substring_regex(texts, FOREIGN_LETTER)).as_py() or 0)


def canonical(texts: pa.Array, *, transliterate: bool) -> pa.Array:
    """Lower-case words between single spaces.

    Transliteration lets scripts meet, but merges characters that sound alike, so it is only for
    graphs whose scripts differ.
    """

    def plain(values: list[str]) -> list[str]:
        letters = text(sorted(set("".join(values))))
        if not transliterate:
            letters = letters.filter(pc.invert(pc.match_substring_regex(letters, FOREIGN_LETTER)))
        table = {ord(letter): anyascii(letter) for letter in letters.to_pylist()}
        return [value.translate(table) for value in values]

    texts = _rewritten(pc.utf8_slice_codeunits(texts, 0, LONGEST), r"[^\x00-\x7f]", plain)
    texts = pc.utf8_trim_whitespace(pc.utf8_lower(texts))
    quantities = r"^(\d{8}|[a-z]{3,9}\.? \d.{5,9}|[+-]\d.{0,40}|\d+\D.{0,40})$"
    texts = _rewritten(texts, quantities, lambda values: list(map(_quantity, values)))
    return pc.utf8_trim(pc.replace_substring_regex(texts, r"[^\pL\pN\pM]+", " "), " ")
