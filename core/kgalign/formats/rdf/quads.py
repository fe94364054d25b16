"""From Oxigraph's parser to facts."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.formats.facts import Facts
from kgalign.formats.file import File, bad_line
from kgalign.graph.text import buffers, text

BATCH = 8192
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
    """Invalid IRIs are let through, as public dumps are full of them."""
    stream = Stream(chunks)
    parser = ox.parse(stream, syntax, base_iri=BASE, lenient=True)  # type: ignore[arg-type]
    while True:
        quads: list[ox.Quad] = []
        try:
            quads.extend(islice(parser, BATCH))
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
            if not quads:
                return
        yield from facts_of(quads)


def syntax_cause(error: SyntaxError) -> str:
    if "LoadDocumentCallback" in error.msg:
        return "The @context is remote, and nothing is ever fetched. Put the context in the file"
    cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:300].rstrip(".")
    return f"{cause}: the file may be truncated" if "Unexpected end" in cause else cause


def facts_of(quads: Iterable[Any]) -> list[Facts]:
    """Graph names, datatypes and language tags are dropped, as are triples used as terms."""
    links: list[str] = []
    literals: list[str] = []
    named, literal, blank = ox.NamedNode, ox.Literal, ox.BlankNode
    for quad in quads:
        subject, object_ = quad.subject, quad.object
        head, kind = subject.value if type(subject) is named else str(subject), type(object_)
        if kind is named:
            links += head, quad.predicate.value, object_.value
        elif kind is literal:
            literals += head, quad.predicate.value, object_.value
        elif kind is blank:
            links += head, quad.predicate.value, str(object_)
    return [
        Facts(*(_ids(links[place::3]) for place in range(3)), literal=False),
        Facts(_ids(literals[::3]), _ids(literals[1::3]), text(literals[2::3]), literal=True),
    ]


def _ids(iris: list[str]) -> pa.Array:
    ids = text(iris)
    if (buffers(ids)[1] == ord("\n")).any():
        runaway = next(iri for iri in iris if "\n" in iri)
        raise InputError(f"An IRI lacks its closing '>': {runaway[:100]!r}.")
    if pc.starts_with(ids, ROOT).true_count:
        return pc.replace_substring_regex(ids, f"^{ROOT}(/-/)?", "")
    return ids
