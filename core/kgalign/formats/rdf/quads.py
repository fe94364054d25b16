"""From Oxigraph's parser to facts."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.formats.facts import Facts
from kgalign.formats.file import File, bad_line
from kgalign.formats.rdf.lines import Lines

BATCH = 16_384
ROOT = "x-kgalign://relative"
BASE = f"{ROOT}/-/"
"""Relative IRIs need a base. It is taken off again, so that they come back as written."""


class Stream(io.RawIOBase):
    """Chunks as a file. It keeps their error, which the parser would report as its own."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._current = iter(chunks), io.BytesIO()
        self.error: Exception | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            while not (data := self._current.read(size)):
                self._current = io.BytesIO(next(self._chunks))
        except StopIteration:
            return b""
        except Exception as error:
            self.error = error
            return b""
        return data


def parse_stream(
    file: File, chunks: Iterable[bytes], syntax: ox.RdfFormat, first_line: int = 1
) -> Iterator[Facts]:
    """Invalid IRIs are let through, as public dumps are full of them.

    Having Oxigraph write N-Quads, and cutting those up, is far quicker than a visit to each term.
    """
    stream = Stream(chunks)
    parser = ox.parse(stream, syntax, base_iri=BASE, lenient=True)  # type: ignore[arg-type]
    while True:
        written = io.BytesIO()
        try:
            ox.serialize(islice(parser, BATCH), written, ox.RdfFormat.N_QUADS)
        except SyntaxError as error:
            if stream.error:
                raise stream.error from None
            line, cause = error.lineno and error.lineno + first_line - 1, syntax_cause(error)
            # Only Turtle's parser finds its footing again, at the next full stop.
            if syntax != ox.RdfFormat.TRIG or "Unexpected end" in cause:
                raise InputError(f"{cause}.", line=line) from None
            bad_line(file.report, file.settings, line, cause)
        except (MemoryError, OSError) as error:
            raise InputError(f"A term is too long, or is never closed ({error}).") from None
        else:
            if stream.error:
                raise stream.error
            if not written.tell():
                return
        yield from _facts(file, written.getvalue())


def syntax_cause(error: SyntaxError) -> str:
    if "LoadDocumentCallback" in error.msg:
        return "The @context is remote, and nothing is ever fetched. Put the context in the file"
    cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:300].rstrip(".")
    return f"{cause}: the file may be truncated" if "Unexpected end" in cause else cause


def _facts(file: File, block: bytes) -> Iterator[Facts]:
    lines = Lines(block)
    for _, line in lines.unusual():
        try:
            lines.parse(line)
        except SyntaxError:
            cause = f"An IRI holds a line break or a '>', in {line.strip()[:200]!r}"
            bad_line(file.report, file.settings, None, cause)
    for facts in lines.facts():
        objects = facts.objects if facts.literal else _relative(facts.objects)
        yield Facts(_relative(facts.subjects), _relative(facts.predicates), objects, facts.literal)


def _relative(iris: pa.Array) -> pa.Array:
    if pc.starts_with(iris, ROOT).true_count:
        return pc.replace_substring_regex(iris, f"^{ROOT}(/-/)?", "")
    return iris
