"""From Oxigraph's parser to facts."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.formats.facts import Facts
from kgalign.formats.file import File, bad_line
from kgalign.formats.rdf.buffer import QuadBuffer
from kgalign.graph.text import buffers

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
    """Invalid IRIs are let through, as public dumps are full of them."""
    stream = Stream(chunks)
    parser = ox.parse(stream, syntax, base_iri=BASE, lenient=True)  # type: ignore[arg-type]
    while True:
        quads = QuadBuffer()
        try:
            count = quads.extend(islice(parser, BATCH))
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
            if not count:
                return
        yield from (_as_written(file, facts) for facts in quads.facts())


def syntax_cause(error: SyntaxError) -> str:
    if "LoadDocumentCallback" in error.msg:
        return "The @context is remote, and nothing is ever fetched. Put the context in the file"
    cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:300].rstrip(".")
    return f"{cause}: the file may be truncated" if "Unexpected end" in cause else cause


def _as_written(file: File, facts: Facts) -> Facts:
    """With relative IRIs restored, and without those that a missing `>` has let run on."""
    for name in ("subjects", "predicates", "objects")[: 2 if facts.literal else 3]:
        iris = getattr(facts, name)
        written = buffers(iris)[1].tobytes()
        if any(mark in written for mark in (b"\n", b"\r", b">")):
            broken = pc.match_substring_regex(iris, r"[\n\r>]")
            for iri in iris.filter(broken).to_pylist():
                cause = f"An IRI holds a line break or a '>', in {iri[:200]!r}"
                bad_line(file.report, file.settings, None, cause)
            facts = facts.where(pc.invert(broken))
        facts = replace(facts, **{name: _relative(getattr(facts, name))})
    return facts


def _relative(iris: pa.Array) -> pa.Array:
    if pc.starts_with(iris, ROOT).true_count:
        return pc.replace_substring_regex(iris, f"^{ROOT}(/-/)?", "")
    return iris
