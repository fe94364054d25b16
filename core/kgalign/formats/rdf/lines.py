"""Cutting lines of N-Triples and N-Quads into terms, a whole block at a time."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kgalign.arrays import Codes, Offsets
from kgalign.formats.escapes import ESCAPE, unescaped
from kgalign.formats.facts import Facts, split_facts
from kgalign.formats.rdf.buffer import QuadBuffer
from kgalign.graph.text import TEXT, buffers, flags

IRI = r'<[^\x00-\x20<>"\\]+>'
NODE = rf"({IRI}|_:[A-Za-z0-9_]+)"
LITERAL = rf'"([^"\\\r]|{ESCAPE.pattern})*"(@[A-Za-z]+(-[A-Za-z0-9]+)*|\^\^{IRI})?'
PLAIN_LINE = rf"^{NODE} {IRI} ({NODE}|{LITERAL})( {NODE})? \.\r?\n$"
"""As serialisers write them, with single spaces between the terms. Oxigraph parses the rest."""


class Lines:
    def __init__(self, block: bytes) -> None:
        """The block ends with a newline."""
        data = np.frombuffer(block, np.uint8)
        self.offsets = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])
        self._lines = _pieces(self.offsets, data)
        self._plain = flags(pc.match_substring_regex(self._lines, PLAIN_LINE))
        self._parsed = QuadBuffer()

    def unusual(self) -> Iterator[tuple[int, str]]:
        """The place and text of each line that needs `parse`."""
        rows = np.flatnonzero(~self._plain)
        return zip(rows.tolist(), self._lines.take(rows).to_pylist(), strict=True)

    def parse(self, line: str) -> None:
        self._parsed.extend(list(ox.parse(line, ox.RdfFormat.N_QUADS, lenient=True)))

    def facts(self, before: int | None = None) -> list[Facts]:
        lines, plain = self._lines[:before], self._plain[:before]
        return _cut(lines if plain.all() else lines.filter(plain)) + self._parsed.facts()


def _pieces(bounds: Offsets, data: Codes) -> pa.Array:
    return pa.Array.from_buffers(TEXT, len(bounds) - 1, [None, *map(pa.py_buffer, (bounds, data))])


def _cut(lines: pa.Array) -> list[Facts]:
    if not len(lines):
        return []
    offsets, data = buffers(lines)
    spaces = np.flatnonzero(data == ord(" "))
    first = np.searchsorted(spaces, offsets[:-1])
    ends = np.column_stack([spaces[first], spaces[first + 1], spaces[first + 2]])
    starts = np.column_stack([offsets[:-1], ends[:, :2] + 1])
    bracketed = data[starts] != ord("_")
    literal = data[starts[:, 2]] == ord('"')
    tags = None
    if literal.any():  # It ends at the line's last quote, and its tag at the next space.
        quotes = np.flatnonzero(data == ord('"'))
        ends[literal, 2] = quotes[np.searchsorted(quotes, offsets[1:][literal]) - 1] + 1
        bounds = np.column_stack([ends[:, 2], spaces[np.searchsorted(spaces, ends[:, 2])]])
        tags = _pieces(bounds.ravel(), data).take(np.arange(0, bounds.size, 2))
    pieces = _pieces(np.stack([starts + bracketed, ends - bracketed], axis=2).ravel(), data)
    subjects, predicates, objects = (pieces.take(np.arange(p, len(pieces), 6)) for p in (0, 2, 4))
    return split_facts(
        Facts(subjects, predicates, unescaped(objects), True, tags), pa.array(literal)
    )
