"""The two graphs' literals, read once: typed values, each node's record, and their vectors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Codes, Doubles, Flags, Floats, Indices, Offsets, thinned
from kgalign.graph.text import buffers, joined, text
from kgalign.signals.literals.grams import TextVectors, Vectors, vectorise
from kgalign.signals.literals.identifiers import shared_iris
from kgalign.signals.literals.node_vectors import NodeTexts, node_vectors
from kgalign.signals.literals.own_facts import OwnFacts, own_facts
from kgalign.signals.literals.records import CLASS_PATH, Facts, Records, joined_facts, records
from kgalign.signals.literals.spelling import FOREIGN_LETTER, share_matching, squashed
from kgalign.signals.literals.values import value_types
from kgalign.signals.literals.values.cells import Cells
from kgalign.signals.opening import Ground
from kgalign.sorting import offsets
from kgalign.task import Pairs
from kgalign.threads import in_parallel

SAMPLE = 2000


class Values(NamedTuple):
    """The distinct texts of both graphs' facts."""

    grams: TextVectors
    type: Codes
    """(texts,) a position in `value_types.TYPES`."""
    position: Doubles
    """(texts, 3) for numbers, dates and coordinates."""
    key: Indices
    """(texts,) the same for texts that are equal but for separators and leading zeros."""
    letter_start: Offsets
    """(texts + 1,)"""
    letters: Codes
    """The bytes of the texts without those separators and zeros."""


@dataclass(frozen=True, eq=False)
class Corpus:
    """Arrays of nodes have the source's rows and then the target's."""

    source: Records
    target: Records
    values: Values
    names: Vectors
    written_names: pa.Array
    """A row for each node: one of its names as written, or null."""
    descriptions: Vectors
    """Of all a node's texts. The rows are empty where the graphs have nothing but names."""
    totals: Floats
    """(nodes, 2, GRAM_CLASSES) as `node_vectors` gives them, for all a node's texts."""
    twins: Pairs
    """Nodes with the same IRI."""
    scripts_differ: bool


def _values(sides: list[OwnFacts], iris: int, nodes: int) -> tuple[Values, Flags, list[Indices]]:
    """Give the values, the grams that both graphs have, and for each side every cell's text.

    A cell that says nothing gets -1. The last `iris` texts stand for shared IRIs. They have no
    letters, so that they are either equal or wholly unlike.
    """
    source, target = (side.cells for side in sides)
    cells = Cells(
        np.concatenate([source.column, target.column + len(sides[0].is_name)], dtype=np.int32),
        pa.concat_arrays([source.written, target.written]),
        np.concatenate([source.count, target.count]),
    )
    in_source = np.arange(len(cells)) < len(source)
    typed = value_types.type_cells(cells, in_source)
    encoded = joined(typed.spelling, "\0", typed.original_letters).dictionary_encode()
    number, texts = encoded.indices.to_numpy(), len(encoded.dictionary)
    # Where one spelling is a quantity in one column and a word in another, it is a quantity.
    cell, by_type = np.empty(texts, np.int64), np.argsort(typed.type, kind="stable")
    cell[number[by_type]] = by_type

    spellings = pa.concat_arrays([typed.spelling.take(cell), text([""] * iris)])
    letters = squashed(spellings)
    keys = joined(letters[:texts], typed.original_letters.take(cell)).dictionary_encode()
    key = np.concatenate([keys.indices.to_numpy(), texts + np.arange(iris)], dtype=np.int32)
    kind = np.pad(typed.type[cell], (0, iris), constant_values=value_types.CODE)
    letter_start, data = buffers(letters)
    size = np.diff(letter_start)
    long_integer = (kind == value_types.NUMBER) & (size > 4)
    long_integer &= pc.ascii_is_decimal(letters).to_numpy(zero_copy_only=False)

    uses = [np.bincount(number, cells.count * side, len(key)) for side in (in_source, ~in_source)]
    by_letters = (kind <= value_types.CODE) | long_integer
    grams, findable = vectorise(spellings, by_letters, np.array(uses, np.float32), nodes)
    position = np.pad(typed.position[cell], ((0, iris), (0, 0)))
    values = Values(grams, kind, position, key, letter_start, data.copy())
    return values, findable, np.split(np.where(size[number] > 0, number, -1), [len(source)])


def _node_texts(source: Records, target: Records, *, only_names: bool) -> NodeTexts:
    nodes, texts, depths, first = [], [], [], 0
    for side in (source, target):
        counts = np.diff(side.start)
        rows = side.is_name[side.path] if only_names else slice(None)
        nodes.append(np.repeat(np.arange(len(counts), dtype=np.int32) + first, counts)[rows])
        texts.append(side.text[rows])
        depths.append(side.depth[side.path[rows]])
        first += len(counts)
    return NodeTexts(offsets(np.concatenate(nodes), first), *map(np.concatenate, (texts, depths)))


def read_corpus(ground: Ground) -> Corpus | None:
    """Give None if the graphs have no literals and no ids that could be compared."""
    graphs, settings = (ground.task.source, ground.task.target), ground.settings
    ignored = ground.rules.ignored_attributes
    sides = in_parallel(
        lambda i: own_facts(graphs[i], settings, ignored[i], ground.edges[i]), (0, 1)
    )
    nothing = np.zeros(0, np.int32)
    *twins, hosts = (
        shared_iris(*graphs) if settings.shared_ids != "ignore" else (nothing, nothing, text([]))
    )
    if not (len(hosts) or all(side.has_literals for side in sides)):
        return None
    values, findable, text_of = _values(sides, len(hosts), graphs[0].nodes + graphs[1].nodes)
    host = hosts.dictionary_encode()
    iri_texts = np.arange(len(values.key) - len(hosts), len(values.key), dtype=np.int32)

    def gather(i: int) -> Records:
        side, more = sides[i], (0, len(host.dictionary))
        facts = Facts(side.facts.node, side.facts.path, text_of[i][side.facts.text])
        iris = Facts(twins[i], host.indices.to_numpy() + len(side.is_name), iri_texts)
        own = joined_facts(facts[facts.text >= 0], iris)
        passed_on = own.path < len(graphs[i].attributes) + CLASS_PATH
        paths = np.pad(side.is_name, more), np.pad(side.longitude, more, constant_values=-1)
        return records(own, *paths, passed_on, values.key, ground.layouts[i])

    source, target = in_parallel(gather, (0, 1))
    named, described = (_node_texts(source, target, only_names=only) for only in (True, False))
    names, totals = node_vectors(named, values.grams, findable)
    descriptions = Vectors(np.zeros_like(names.start), nothing, np.zeros(0, np.float32))
    if len(described.text) > len(named.text):
        descriptions, totals = node_vectors(described, values.grams, findable)
    foreign = [
        share_matching(side.cells.written.take(thinned(side.facts.text, SAMPLE)), FOREIGN_LETTER)
        for side in sides
    ]
    return Corpus(
        source,
        target,
        values,
        names,
        pa.concat_arrays([side.written_names for side in sides]),
        descriptions,
        totals,
        Pairs(*twins),
        scripts_differ=abs(foreign[0] - foreign[1]) > 0.15,
    )
