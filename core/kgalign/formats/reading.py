"""Reading graphs, links and lists of ids, from files or data frames."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from kgalign.errors import InputError
from kgalign.formats.graphs import GraphReader
from kgalign.formats.links.lists import ids_from, links_from
from kgalign.formats.opening import Input, blaming, name_of, open_input
from kgalign.formats.settings import ReadingSettings
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.settings import checked

READER_VERSION = 3
"""Raise it when a file would give another graph than before, so that cached ones are not used."""


def read_graph(
    *paths: Input, attributes: Iterable[Input] = (), part: str | None = None, **settings: Any
) -> Graph:
    """One graph from files or data frames. `graph.report` shows what was made of them.

    `attributes` are more tables, whose rows are an id, an attribute and a literal. `part` names
    the graph in errors. `settings` are those of ReadingSettings, such as `encoding` and `header`.
    """
    chosen = checked(ReadingSettings, settings)
    inputs = [(given, chosen.of_file(name_of(given))) for given in paths]
    inputs += [(given, chosen.of_attributes()) for given in attributes]
    if not inputs:
        raise InputError("Give at least one file or data frame.", part=part)
    reader = GraphReader(chosen)
    for given, own in inputs:
        with blaming(part, name_of(given)):
            reader.read(open_input(given, own))
    with blaming(part, name_of(inputs[0][0]) if len(inputs) == 1 else None):
        return reader.build()


def read_links(path: Input, part: str | None = None, **settings: Any) -> Links:
    """From a table of two columns, owl:sameAs statements, SSSOM or Alignment XML."""
    chosen = checked(ReadingSettings, settings)
    with blaming(part, name_of(path)):
        return links_from(open_input(path, chosen))


def read_ids(path: Input, part: str | None = None, **settings: Any) -> pa.Array:
    """An id to a line, or a table's column of ids. The list may be empty."""
    chosen = checked(ReadingSettings, settings)
    with blaming(part, name_of(path)):
        return ids_from(open_input(path, chosen))
