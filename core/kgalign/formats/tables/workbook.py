"""The XML inside an xlsx workbook, streamed so that memory follows the cells that hold anything.

Libraries for workbooks either lay a sheet out as a full rectangle and hide its number formats, or
cannot tell a formula without a saved value from an empty cell.
"""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple
from xml.parsers import expat

from kgalign.errors import InputError, LimitError
from kgalign.formats import limits
from kgalign.formats.file import File
from kgalign.formats.rdf.nesting import check_depth
from kgalign.formats.tables.number_formats import BUILT_IN, formatter, plain
from kgalign.formats.tables.table import Row

CHUNK_BYTES = 64 << 10
ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")
"""How a workbook writes the control characters that XML cannot hold."""
Attributes = dict[str, str]


class Sheet(NamedTuple):
    name: str
    member: str
    visible: bool


class SheetRow(NamedTuple):
    row: Row
    unsaved: str | None
    """The address of a formula whose value the workbook does not hold."""
    errors: int
    """The number of cells such as #N/A, which are read as empty."""


class Workbook:
    def __init__(self, file: File, archive: zipfile.ZipFile) -> None:
        self._file, self._archive = file, archive
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        links = self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        self._parts = {
            link["Id"]: (link["Type"].rpartition("/")[2], posixpath.join("/xl", link["Target"]))
            for _, link in links
        }
        self.sheets: list[Sheet] = []
        self._from_1904 = False
        for name, element in self._elements("xl/workbook.xml", "sheet", "workbookPr"):
            if name == "workbookPr":
                self._from_1904 |= element.get("date1904") in ("1", "true")
                continue
            kind, member = self._parts[next(v for k, v in element.items() if k.endswith(":id"))]
            if kind == "worksheet":
                visible = element.get("state", "visible") == "visible"
                self.sheets.append(Sheet(element["name"], member, visible))

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        """The rows that hold anything, without their trailing empty cells."""
        reader = _SheetReader(self._strings, self._formatters)
        for _ in self._parse(sheet.member, reader.start, reader.end, reader.pieces.append):
            yield from reader.take_rows(self._file)

    @cached_property
    def _strings(self) -> list[str]:
        strings: list[str] = []
        reader = _SheetReader([], {})

        def end(name: str) -> None:
            if _local(name) == "si":
                strings.append(_unescaped(reader.take_text()))
            reader.end(name)

        for member in self._parts_of("sharedStrings"):
            list(self._parse(member, reader.start, end, reader.pieces.append))
        return strings

    @cached_property
    def _formatters(self) -> dict[str, Callable[[str], str]]:
        """The formatter of each cell style, by the style's number."""
        codes, formats, section = dict(BUILT_IN), [], ""
        for member in self._parts_of("styles"):
            wanted = "numFmts", "cellStyleXfs", "cellXfs", "dxfs", "numFmt", "xf"
            for name, element in self._elements(member, *wanted):
                if name not in ("numFmt", "xf"):
                    section = name
                elif section == "numFmts":
                    codes[int(element["numFmtId"])] = element["formatCode"]
                elif section == "cellXfs":
                    formats.append(int(element.get("numFmtId", 0)))
        made = {n: formatter(codes.get(n, "General"), self._from_1904) for n in set(formats)}
        return {str(style): made[n] for style, n in enumerate(formats) if made[n] is not plain}

    def _parts_of(self, kind: str) -> list[str]:
        return [member for part, member in self._parts.values() if part == kind][:1]

    def _elements(self, member: str, *names: str) -> Iterator[tuple[str, Attributes]]:
        found: list[tuple[str, Attributes]] = []
        opened: list[str] = []

        def start(name: str, attributes: Attributes) -> None:
            opened.append(name)
            check_depth(len(opened))
            if _local(name) in names:
                found.append((_local(name), attributes))

        for _ in self._parse(member, start, opened.remove):
            yield from found
            found.clear()

    def _parse(
        self,
        member: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None],
        characters: Callable[[str], None] | None = None,
    ) -> Iterator[None]:
        """Calls the handlers, and pauses after each chunk of the XML."""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = characters
        name = self._members[posixpath.normpath(member).lstrip("/").lower()]
        with self._archive.open(name) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                parser.Parse(chunk)
                yield
        parser.Parse(b"", True)
        yield


class _SheetReader:
    """The handlers that gather a sheet's cells. They run for every element, so they do little."""

    def __init__(self, strings: list[str], formatters: dict[str, Callable[[str], str]]) -> None:
        self._strings, self._formatters = strings, formatters
        self.pieces: list[str] = []
        self._rows: list[SheetRow] = []
        self._cells: list[str] = []
        self._cell: Attributes = {}
        self._text, self._phonetic, self._formula, self._saved = "", False, False, False
        self._line, self._column, self._errors, self._size = 0, -1, 0, 0
        self._depth = 0
        self._unsaved: str | None = None

    def start(self, name: str, attributes: Attributes) -> None:
        name, self._depth = _local(name), self._depth + 1
        if name == "c":
            self._cell, self._formula, self._saved = attributes, False, False
        elif name == "row":
            self._line, self._column = int(attributes.get("r", self._line + 1)), -1
        elif name == "rPh":
            self._phonetic = True
        if self._depth > limits.NESTING:
            check_depth(self._depth)
        self.pieces.clear()

    def end(self, name: str) -> None:
        name, self._depth = _local(name), self._depth - 1
        if name == "c":
            self._end_cell()
        elif name in ("v", "t") and not self._phonetic:
            self._text += "".join(self.pieces)
            self._saved = True
        elif name == "f":
            self._formula = True
        elif name == "rPh":
            self._phonetic = False
        elif name == "row" and (self._cells or self._unsaved or self._errors):
            self._rows.append(SheetRow(Row(self._line, self._cells), self._unsaved, self._errors))
            self._cells, self._unsaved, self._errors = [], None, 0

    def take_text(self) -> str:
        text, self._text = self._text, ""
        return text

    def take_rows(self, file: File) -> list[SheetRow]:
        file.check_cells(self._size)
        rows, self._rows = self._rows, []
        return rows

    def _end_cell(self) -> None:
        address, kind, value = self._cell.get("r"), self._cell.get("t", "n"), self.take_text()
        self._column = _column(address.rstrip("0123456789")) if address else self._column + 1
        if not value:
            # Only a formula that gives text can have saved an empty value.
            if self._formula and not (self._saved and kind == "str"):
                self._unsaved = address or f"column {self._column + 1}"
            return
        if kind == "s":
            value = self._strings[int(value)]
        elif kind == "n":
            try:
                value = self._formatters.get(self._cell.get("s", "0"), plain)(value)
            except OverflowError:  # No calendar reaches the number that is formatted as a date.
                value = plain(value)
        elif kind == "b":
            value = "true" if value in ("1", "true") else "false"
        elif kind == "e":
            value, self._errors = "", self._errors + 1
        elif kind == "d":
            value = re.sub(r"( 00:00:00)?(\.0+)?Z?$", "", value.replace("T", " "))
        else:
            value = _unescaped(value)
        if value:
            self._place(value, address)

    def _place(self, value: str, address: str | None) -> None:
        if self._column >= limits.COLUMNS:
            raise LimitError(
                f"The cell {address or ''} is past the limit of {limits.COLUMNS:,} columns. Clear"
                " any stray cells.",
                line=self._line,
            )
        if (gap := self._column - len(self._cells)) >= 0:
            self._cells += [*[""] * gap, value]
        else:
            self._cells[self._column] = value
        self._size += len(value) + max(gap, 0)


@cache
def _column(letters: str) -> int:
    """A is 0, Z is 25, AA is 26."""
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"there is no column {letters[:9]!r}")
    return sum((ord(c) - 64) * 26**place for place, c in enumerate(reversed(letters))) - 1


def _local(name: str) -> str:
    return name.rpartition(":")[2] if ":" in name else name


def _unescaped(text: str) -> str:
    if "_x" in text:
        text = ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text.strip()


def _refuse_doctype(*_: object) -> None:
    raise InputError("The workbook is damaged: its XML declares a document type.")
