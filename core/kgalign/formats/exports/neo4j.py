"""Both graphs, with candidate and gold edges, as a zip of files for Neo4j's bulk importer."""

import zipfile
from collections.abc import Iterable, Iterator
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.answer import SIDES, Side
from kgalign.arrays import Indices
from kgalign.formats.exports.cells import decimal, lines, quoted
from kgalign.formats.exports.outlet import Outlet
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.formats.exports.rows import rows
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.resolve import resolve_links

BLOCK = 65_536


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    source, target = input.graphs()
    nodes: dict[str, Iterable[bytes]] = {}
    edges: dict[str, Iterable[bytes]] = {}
    for side, graph in zip(SIDES, (source, target), strict=True):
        nodes[f"{side}_nodes.csv"] = _nodes(input, side, graph)
        nodes[f"{side}_values.csv"] = _values(side, graph)
        edges[f"{side}_triples.csv"] = _triples(side, graph)
        edges[f"{side}_literals.csv"] = _literals(side, graph)
        edges[f"{side}_candidates.csv"] = _candidates(input, options, side)
    edges["gold.csv"] = _gold(input.gold(), source, target)
    command = [
        "neo4j-admin database import full neo4j --multiline-fields=true",
        *(f"--nodes={name}" for name in nodes),
        *(f"--relationships={name}" for name in edges),
        '"$@"',
    ]
    guides = {
        "import.sh": [b"#!/bin/sh\n", " \\\n  ".join(command).encode(), b"\n"],
        "queries.cypher": [files(__package__).joinpath("queries.cypher").read_bytes()],
    }
    outlet = Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in (guides | nodes | edges).items():
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield outlet.drain()
    yield outlet.drain()


def _blocks(table: Indices) -> Iterator[Indices]:
    """Columns of a block of rows at a time."""
    return (table[first : first + BLOCK].T.copy() for first in range(0, len(table), BLOCK))


def _nodes(input: ExportInput, side: Side, graph: Graph) -> Iterator[bytes]:
    """Unfiltered, because an edge to a missing node fails the import."""
    yield f"id:ID({side}),label,verdict,dangling_probability:double,origin,:LABEL\n".encode()
    for batch in input.batches():
        if len(own := batch.filter(pc.equal(batch["side"], side))):
            answer = own["verdict"], decimal(own["dangling_probability"]), own["origin"]
            names = quoted(own["entity"]), quoted(own["label"])
            yield lines(",", *names, *answer, f"{side.title()};Entity")
    for first in range(graph.entities, graph.nodes, BLOCK):
        names = quoted(graph.ids[first:][:BLOCK]), quoted(graph.labels[first:][:BLOCK])
        yield lines(",", *names, "", "", "", side.title())


def _values(side: Side, graph: Graph) -> Iterator[bytes]:
    yield f":ID({side}_value),text,:LABEL\n".encode()
    for first in range(0, len(graph.values), BLOCK):
        texts = graph.values[first:][:BLOCK]
        yield lines(",", pa.array(first + np.arange(len(texts))), quoted(texts), "Value")


def _triples(side: Side, graph: Graph) -> Iterator[bytes]:
    # One type for all, as a graph may have more relations than Neo4j has types.
    yield f":START_ID({side}),relation,:END_ID({side}),:TYPE\n".encode()
    for head, relation, tail in _blocks(graph.triples):
        texts = graph.ids.take(head), graph.relations.take(relation), graph.ids.take(tail)
        yield lines(",", *map(quoted, texts), "RELATED")


def _literals(side: Side, graph: Graph) -> Iterator[bytes]:
    yield f":START_ID({side}),attribute,:END_ID({side}_value),:TYPE\n".encode()
    for node, attribute, value in _blocks(graph.literals):
        texts = graph.ids.take(node), graph.attributes.take(attribute)
        yield lines(",", *map(quoted, texts), pa.array(value), "HAS")


def _candidates(input: ExportInput, options: ExportOptions, side: Side) -> Iterator[bytes]:
    other = "target" if side == "source" else "source"
    yield f":START_ID({side}),:END_ID({other}),rank:int,probability:double,:TYPE\n".encode()
    if options.side == other:
        return
    for flat in rows(input, options.model_copy(update={"side": side})):
        ends = quoted(flat.of_answer("entity")), quoted(flat.of_candidate("entity"))
        columns = *ends, flat.rank, decimal(flat.of_candidate("probability"))
        yield lines(",", *(column.filter(flat.rank.is_valid()) for column in columns), "CANDIDATE")


def _gold(gold: Links | None, source: Graph, target: Graph) -> Iterator[bytes]:
    yield b":START_ID(source),:END_ID(target),:TYPE\n"
    if gold is not None:
        for left, right in _blocks(resolve_links(gold, source, target, "gold").pairs):
            yield lines(",", quoted(source.ids.take(left)), quoted(target.ids.take(right)), "GOLD")
