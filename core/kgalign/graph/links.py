"""Pairs of ids that name the same thing."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from kgalign.graph.text import text


@dataclass(frozen=True, eq=False)
class Links:
    source: pa.Array
    """(links,) ids in the source graph, as `large_string`."""
    target: pa.Array
    """(links,) ids in the target graph."""
    maybe_header: bool = False
    """The first pair came from a table's first row: it is a header if neither graph knows it."""
    short: "Links | None" = None
    """The same links as the file abbreviated them, for graphs that use the abbreviations."""
    warnings: tuple[str, ...] = ()
    file: str | None = None
    """The name of the file that they came from, for messages."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Links":
        rows = [(str(source).strip(), str(target).strip()) for source, target in pairs]
        return cls(text([row[0] for row in rows]), text([row[1] for row in rows]))

    def __len__(self) -> int:
        return len(self.source)
