"""How a delimited file marks its cells: with which delimiter, and whether quotes wrap them."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import mode

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.formats.tables.table import SAMPLE_ROWS

FORMATS = {"\t": "tsv", ";": "csv (semicolons)", ",": "csv", "|": "csv (bars)", " ": "spaced text"}
COMMENTS = re.compile(rb"(?:#[^\t\n]*\t*\r?\n)*+")
"""Comments above a table, such as SSSOM's, follow no rule."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None
    """The character that wraps cells as in RFC 4180, or None where quotes are ordinary text."""

    @property
    def _mark(self) -> str:
        return rf"\x{ord(self.delimiter):02x}"

    @property
    def _wrapped(self) -> str:
        return f"{self.quote}(?:[^{self.quote}]|{self.quote}{self.quote})*{self.quote}"

    def unfinished(self, block: bytes) -> bytes:
        """The end of the block, from the first row that is cut short or is wrongly quoted."""
        if not self.quote or self.quote.encode() not in block:
            return b""
        plain = rf" *(?:[^ {self.quote}{self._mark}\r\n][^{self._mark}\r\n]*)?"
        cell = f"(?: *{self._wrapped} *|{plain})"
        return _replaced(block, rf"\A(?:{cell}(?:{self._mark}{cell})*[\r\n])*", "")

    def is_cut_short(self, rest: bytes) -> bool:
        """Whether what `unfinished` gave is a row whose last quote has yet to be closed."""
        return not self.unfinished(rest + f"{self.quote}\n".encode())

    def unpadded(self, block: bytes) -> bytes:
        """Without the spaces before an opening quote, and with single spaces as delimiters."""
        if self.delimiter == " " and b"  " in block:
            wrapped = self._wrapped if self.quote else "\n"
            block = _replaced(block, f"({wrapped})|( ) +", r"\1\2")
        if self.quote and _matches(block, rf"(?:\A|[\n{self._mark}]) +{self.quote}"):
            block = _replaced(block, rf"(?m)(^|{self._mark}) *({self._wrapped})", r"\1\2")
        return block


def find_delimiter(start: bytes, usual_width: int) -> str:
    """The one that cuts the most rows into the same number of cells.

    `usual_width` settles it where several fit.
    """
    fits: dict[str, tuple[float, bool, bool, int]] = {}
    for delimiter in FORMATS:
        rows = _row_widths(start, delimiter)
        if widths := Counter(width for width in rows if width > 1):
            width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
            if delimiter == "\t" and 2 * widths.total() >= len(rows):
                return delimiter
            if delimiter != " " or (not fits and width == usual_width and count == len(rows)):
                share = count / len(rows)
                fits[delimiter] = share, delimiter == "\t", width == usual_width, width
    return max(fits, key=fits.__getitem__) if fits and usual_width > 1 else "\t"


def commonest_width(start: bytes, delimiter: str) -> int:
    return mode(_row_widths(start, delimiter) or [1])


def _row_widths(start: bytes, delimiter: str) -> list[int]:
    """About how many cells the first rows have, leaving out blank rows and comments."""
    mark = delimiter.encode()
    if delimiter != "\t" and b'"' in start:
        start = re.sub(rb'(?<![^\n%s]) *+"(?:[^"]++|"")*+"' % re.escape(mark), b"x", start)
    lines = [line for line in start.split(b"\n", SAMPLE_ROWS)[:-1] if line.strip(b"\r " + mark)]
    lines = [line for line in lines if not line.startswith(b"#")] or lines
    return [len(line.split()) if mark == b" " else line.count(mark) + 1 for line in lines]


def quotes_wrap_cells(lines: bytes, delimiter: str) -> bool:
    """Whether the double quotes in these lines wrap cells, rather than being part of the text.

    Both are common: spreadsheets write the first, and dumps with RDF literals or with ids such as
    `"Weird Al" Yankovic` the second.
    """
    lines, dialect = COMMENTS.sub(b"", lines, count=1), Dialect(delimiter, '"')
    rest = dialect.unfinished(lines)
    stray = bool(rest) and not dialect.is_cut_short(rest)
    if delimiter != "\t" and not stray:
        return True
    mark, inside = re.escape(delimiter).encode(), rb'(?:[^"]++|"")*+'
    # No dump quotes its predicates, and in a triple only a subject cannot be a literal.
    second = rb'(?m)^(?:"%s"|[^"\n%s]*) *%s *"%s" *%s' % (inside, mark, mark, inside, mark)
    if re.search(second, lines):
        return True
    cell = re.compile(rb'(?<![^\n%s]) *+"(%s)" *(?=[\r\n%s])' % (mark, inside, mark))
    needed = bool(re.search(rb'["\n%s]' % mark, b"".join(cell.findall(lines))))
    if delimiter != "\t":
        return needed
    whole = lines.removesuffix(rest)
    if stray or b'"' in cell.sub(b"", whole):
        return False
    of_triples = commonest_width(whole, delimiter) == 3
    saved = rb'(?m)^"[^"\n]*[,;][^"\n]*"\t' if of_triples else rb'(?:\t|,[^"\n]*)"[\t\r\n]|\t"'
    return needed or bool(re.search(saved, whole))


def _matches(block: bytes, pattern: str) -> bool:
    return bool(pc.match_substring_regex(pa.scalar(block, pa.large_binary()), pattern).as_py())


def _replaced(block: bytes, pattern: str, replacement: str) -> bytes:
    """By Arrow's regular expressions, which take linear time and are far quicker than Python's."""
    whole = pa.scalar(block, pa.large_binary())
    result: bytes = pc.replace_substring_regex(whole, pattern, replacement).as_py()
    return result
