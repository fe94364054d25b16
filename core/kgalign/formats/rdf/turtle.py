"""N-Triples and N-Quads a line at a time, until a line shows the file to be Turtle or TriG."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kgalign.errors import LimitError
from kgalign.formats import limits
from kgalign.formats.detection import DIRECTIVE
from kgalign.formats.facts import Facts, split_facts
from kgalign.formats.file import File, bad_line
from kgalign.formats.rdf.nesting import check_triple_terms
from kgalign.formats.rdf.quads import BASE, facts_of, parse_stream, syntax_cause
from kgalign.graph.text import TEXT, buffers, flags

IRI = r"<[^\x00-\x20<>\\]+>"
PLAIN_LINE = rf'^{IRI} {IRI} ({IRI}|"[^"\\\r]*"(@[A-Za-z]+(-[A-Za-z0-9]+)*|\^\^{IRI})?) \.\r?\n$'
"""Most lines of a dump. With nothing to unescape, they can be cut up a whole block at a time."""
TRIAL_STATEMENTS = 20


def read_turtle(file: File) -> Iterator[Facts]:
    file.report.format = "n-triples"
    blocks = file.blocks()
    for first_line, block in blocks:
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        offsets = np.concatenate([[0], ends])
        lines = pa.Array.from_buffers(TEXT, len(ends), [None, *map(pa.py_buffer, (offsets, block))])
        plain = flags(pc.match_substring_regex(lines, PLAIN_LINE))
        quads: list[ox.Quad] = []
        for row, line in zip(
            np.flatnonzero(~plain).tolist(), lines.filter(~plain).to_pylist(), strict=True
        ):
            if line.count("<<") > limits.NESTING:
                raise LimitError(f"Triples nest over {limits.NESTING} deep.", line=first_line + row)
            try:
                quads += list(ox.parse(line, ox.RdfFormat.N_QUADS, lenient=True))
            except SyntaxError as error:
                if not _begins_turtle(block[offsets[row] : offsets[row] + 65_536]):
                    bad_line(file.report, file.settings, first_line + row, _cause(error))
                    continue
                yield from _cut(lines[:row].filter(plain[:row])) + facts_of(quads)
                rest = chain([block[offsets[row] :]], (later for _, later in blocks))
                yield from _read_rest(file, rest, first_line + row)
                return
        if any(type(quad.graph_name) is not ox.DefaultGraph for quad in quads[:100]):
            file.report.format = "n-quads"
        yield from _cut(lines if plain.all() else lines.filter(plain)) + facts_of(quads)


def _read_rest(file: File, blocks: Iterable[bytes], first_line: int) -> Iterator[Facts]:
    file.report.format = "turtle"
    return parse_stream(file, check_triple_terms(blocks), ox.RdfFormat.TRIG, first_line)


def _cause(error: SyntaxError) -> str:
    cause = syntax_cause(error)
    return "The statement is unfinished" if "Unexpected end" in cause else cause


def _begins_turtle(data: bytes) -> bool:
    if DIRECTIVE.match(data):
        return True
    data = b"".join(check_triple_terms([data]))
    try:
        list(
            islice(ox.parse(data, ox.RdfFormat.TRIG, base_iri=BASE, lenient=True), TRIAL_STATEMENTS)
        )
    except SyntaxError as error:
        # Running into the cut that we made is no fault of the file's.
        return (error.end_lineno or 0) > max(data.count(b"\n"), TRIAL_STATEMENTS)
    return True


def _cut(lines: pa.Array) -> list[Facts]:
    """The terms of lines that match PLAIN_LINE, found by their closing marks."""
    if not len(lines):
        return []
    offsets, data = buffers(lines)
    start, closers = offsets[:-1], np.flatnonzero(data == ord(">"))
    first = np.searchsorted(closers, start)
    subject_end, predicate_end = closers[first], closers[first + 1]
    literal = data[predicate_end + 2] == ord('"')
    object_end = closers[np.minimum(first + 2, len(closers) - 1)]
    quotes = np.flatnonzero(data == ord('"'))
    object_end[literal] = quotes[np.searchsorted(quotes, predicate_end[literal] + 3)]
    cuts = [start + 1, subject_end, subject_end + 3, predicate_end, predicate_end + 3, object_end]
    bounds = np.column_stack(cuts).ravel()
    pieces = pa.Array.from_buffers(
        TEXT, len(bounds) - 1, [None, *map(pa.py_buffer, (bounds, data))]
    )
    terms = [pieces.take(np.arange(place, len(pieces), 6)) for place in (0, 2, 4)]
    return split_facts(terms[0], terms[1], terms[2], pa.array(literal))
