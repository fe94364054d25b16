"""Whether a delimited file's double quotes wrap cells (RFC 4180) or are part of the text.

Both are common: spreadsheets write the first, and dumps with RDF literals or ids such as
`"Weird Al" Yankovic` the second. The whole file decides, so the order of its rows cannot.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats import limits
from kgalign.formats.file import File, count_lines

COMMENTS = re.compile(rb"(?:#[^\t\n]*\t*\r?\n)*+")


def whole_rows(blocks: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """The same lines, cut again so that no block ends within quotes, as far as counting tells."""
    line, rest = 1, b""
    for first, block in blocks:
        line, block, rest = line if rest else first, rest + block, b""
        if block.count(b'"') % 2:
            data = np.frombuffer(block, np.uint8)
            outside = ~np.logical_xor.accumulate(data == ord('"'))
            end = np.flatnonzero(outside & (data == ord("\n"))).max(initial=-1) + 1
            if len(block) - end < limits.LINE_BYTES:
                block, rest = block[:end], block[end:]
        if block:
            yield line, block
            line += count_lines(block)
    if rest:
        yield line, rest


def is_strict(block: bytes, delimiter: str) -> bool:
    """Whether these are whole rows that keep to RFC 4180, which all parsers read alike."""
    cell = rf'("([^"]|"")*"|[^"\r\n{delimiter}]*)'
    pattern = rf"\A({cell}([{delimiter}]|\r?\n))*\z"
    return bool(pc.match_substring_regex(pa.scalar(block, pa.large_binary()), pattern).as_py())


def quotes_wrap_cells(file: File, delimiter: str, width: int) -> bool:
    if delimiter != "\t" and all(is_strict(b, delimiter) for _, b in whole_rows(file.blocks())):
        return True
    mark = re.escape(delimiter).encode()
    start, inside = rb"(?<![^\n%s]) *+" % mark, rb'(?:[^"]++|"")*+'
    cell = re.compile(rb'%s"(%s)(?:" *(?=[\r\n%s])|(\Z))' % (start, inside, mark))
    stray = re.compile(rb'"' if delimiter == "\t" else start + b'"')
    # No dump quotes its predicates, and in a triple only a subject cannot be a literal.
    second = re.compile(
        rb'(?m)^(?:"%s"|[^"\n%s]*) *%s *"%s" *%s' % (inside, mark, mark, inside, mark)
    )
    spreadsheet = re.compile(
        rb'(?m)^"[^"\n]*[,;][^"\n]*"\t' if width == 3 else rb'(?:\t|,[^"\n]*)"[\t\r\n]|\t"'
    )
    needed = certain = False
    stray_line, rest = None, b""
    for line, block in file.blocks():
        line, block, rest = line - rest.count(b"\n"), rest + block, b""
        if line == 1:  # Comments above the table, such as SSSOM's, follow no rule.
            block = COMMENTS.sub(lambda found: b"\n" * found[0].count(b"\n"), block, count=1)
        if b'"' not in block:
            continue
        contents = cell.findall(block)
        last = None
        if block.count(b'"') % 2 and contents:
            *_, last = cell.finditer(block)
        if last and last[2] is not None and len(last[0]) < limits.LINE_BYTES:
            block, rest, contents = block[: last.start()], last[0], contents[:-1]
            rest_line = line + block.count(b"\n")
        wrapped = b"".join(content for content, _ in contents)
        certain = certain or bool(second.search(block))
        needed = needed or bool(re.search(rb'["\n%s]' % mark, wrapped) or spreadsheet.search(block))
        if not stray_line and stray.search(cell.sub(b"", block)):
            bare = cell.sub(lambda found: b"\n" * found[0].count(b"\n"), block)
            stray_line = line + stray.split(bare, 1)[0].count(b"\n")
    if rest and not stray_line:
        stray_line = rest_line
    if not stray_line:
        return certain or needed or delimiter != "\t"
    if certain or (needed and delimiter != "\t"):
        raise InputError(
            "A quote is never closed, or stands inside a cell without being doubled, in a file"
            " that quotes its cells. The file may be truncated.",
            line=stray_line,
        )
    return False
