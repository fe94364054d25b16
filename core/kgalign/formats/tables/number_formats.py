"""What a workbook's number formats make of a number: a date, a time, or a code such as 00501."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

BUILT_IN = {
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47], "h:mm:ss"),
    46: "[h]:mm:ss",
}
"""The formats of dates and times that a workbook refers to by number alone."""
TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|.')


def plain(value: str) -> str:
    """The number with all of its digits, however few the sheet shows."""
    if value.isdigit():
        return value
    number = float(value)
    return str(int(number)) if number.is_integer() else str(number)


def formatter(code: str, from_1904: bool) -> Callable[[str], str]:
    """The function that turns a stored number with this format into a cell's text."""
    tokens = TOKEN.findall(code)
    tokens = tokens[: tokens.index(";")] if ";" in tokens and "[" not in code[:2] else tokens
    marks = "".join(token for token in tokens if len(token) == 1).lower().replace("general", "")
    if re.search(r"(?i)\[(h+|m+|s+)\]", code):
        return _duration
    if re.search("[dy]", marks) or ("m" in marks and not re.search("[hs]", marks)):
        return partial(_date, from_1904)
    if re.search("[hs]", marks):
        return partial(_time, from_1904)
    if re.fullmatch(r"[0 ()+/-]*", marks) and marks.count("0") > 1:
        return partial(_code, [token for token in tokens if token[0] not in "[_*"])
    return plain


def _days(value: str) -> timedelta:
    return timedelta(milliseconds=round(float(value) * 86_400_000))


def _duration(value: str) -> str:
    return str(_days(value))


def _date(from_1904: bool, value: str) -> str:
    # Excel counts a 29 February 1900 that never was, so the days before it are one out.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (0 <= float(value) < 60))
    return str(start + _days(value)).removesuffix(" 00:00:00")


def _time(from_1904: bool, value: str) -> str:
    if 0 <= float(value) < 1:
        return str((datetime.min + _days(value)).time())
    return _date(from_1904, value)


def _code(tokens: list[str], value: str) -> str:
    """Each 0 of the format takes one digit, and the first takes any that are left over."""
    if not (digits := plain(value)).isdigit():
        return digits
    digits = digits.zfill(places := tokens.count("0"))
    pieces = iter([digits[: 1 - places], *digits[1 - places :]])
    return "".join(next(pieces) if t == "0" else t.strip('"').removeprefix("\\") for t in tokens)
