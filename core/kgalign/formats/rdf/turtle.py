"""N-Triples and N-Quads a line at a time, until a line shows the file to be Turtle or TriG."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pyoxigraph as ox

from kgalign.formats.detection import DIRECTIVE
from kgalign.formats.facts import Facts
from kgalign.formats.file import File, bad_line
from kgalign.formats.rdf.lines import Lines
from kgalign.formats.rdf.nesting import check_depth, check_triple_terms
from kgalign.formats.rdf.quads import BASE, parse_stream, syntax_cause

TRIAL_BYTES = 65_536
TRIAL_STATEMENTS = 20


def read_turtle(file: File) -> Iterator[Facts]:
    file.report.format = "n-triples or n-quads"
    blocks = file.blocks()
    ahead: list[tuple[int, bytes]] = []
    while current := (ahead.pop() if ahead else next(blocks, None)):
        first_line, block = current
        lines = Lines(block)
        for row, line in lines.unusual():
            check_depth(line.count("<<("), first_line + row)
            try:
                lines.parse(line)
            except SyntaxError as error:
                start = lines.offsets[row]
                trial = block[start : start + TRIAL_BYTES]
                if len(trial) < TRIAL_BYTES and trial.count(b"\n") <= TRIAL_STATEMENTS:
                    ahead = ahead or list(islice(blocks, 1))
                    trial += b"".join(later[:TRIAL_BYTES] for _, later in ahead)
                if not _begins_turtle(trial):
                    bad_line(file.report, file.settings, first_line + row, _cause(error))
                    continue
                yield from lines.facts(before=row)
                rest = chain([block[start:]], (later for _, later in chain(ahead, blocks)))
                yield from _read_rest(file, rest, first_line + row)
                return
        yield from lines.facts()


def _read_rest(file: File, blocks: Iterable[bytes], first_line: int) -> Iterator[Facts]:
    file.report.format = "turtle or trig"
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
