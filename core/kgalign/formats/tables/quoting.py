"""Whether a delimited file's double quotes wrap cells (RFC 4180) or are part of the text.

Both are common: spreadsheets write the first, and dumps with RDF literals or ids such as
`"Weird Al" Yankovic` the second. The whole file decides, so the order of its rows cannot.
"""

import re

from kgalign.errors import InputError
from kgalign.formats import limits
from kgalign.formats.file import File

COMMENTS = re.compile(rb"(?:#[^\t\n]*\t*\r?\n)*+")


def quotes_wrap_cells(file: File, delimiter: str, width: int) -> bool:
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
