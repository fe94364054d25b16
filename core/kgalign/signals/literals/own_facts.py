"""The facts that one graph states of its nodes directly: literals, names in ids, and classes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags, Indices
from kgalign.graph.graph import Graph
from kgalign.graph.labels import label_ranks
from kgalign.graph.terms import TYPE
from kgalign.graph.text import flags, text
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.packed import distinct, pair_keys, unpaired
from kgalign.signals.literals.identifiers import id_words, names_in_ids
from kgalign.signals.literals.records import CLASS_PATH, ID_PATH, Facts, joined_facts
from kgalign.signals.literals.values.cells import Cells
from kgalign.signals.literals.values.coordinates import as_one_cell, coordinate_columns

LONGEST = 600
"""This many characters of a literal are read."""


@dataclass(frozen=True, eq=False)
class OwnFacts:
    facts: Facts
    """Their texts are numbers of `cells`."""
    cells: Cells
    """Their columns are the facts' paths."""
    is_name: Flags
    """(paths,)"""
    longitude: Indices
    """(paths,) for a column of latitudes, the attribute that was joined to it; otherwise -1."""
    written_names: pa.Array
    """(nodes,) one name of each as it was written, or null."""
    has_literals: bool
    """There are facts besides classes."""


def _with_points(graph: Graph, facts: Facts, longitude: Indices) -> tuple[Facts, list[pa.Array]]:
    """Join each pair of coordinate columns into points, whose texts follow the graph's values."""
    texts = [graph.values]
    for north, east in coordinate_columns(graph.attributes.to_pylist()):
        value = np.full((2, graph.nodes), -1, np.int32)
        for row, attribute in zip(value, (north, east), strict=True):
            own = facts[facts.path == attribute]
            row[own.node] = own.text
        if len(nodes := np.flatnonzero(value.min(axis=0) >= 0).astype(np.int32)):
            number = sum(map(len, texts)) + np.arange(len(nodes), dtype=np.int32)
            others = facts[(facts.path != north) & (facts.path != east)]
            facts = joined_facts(others, Facts(nodes, np.full(len(nodes), north), number))
            texts.append(as_one_cell(*(graph.values.take(row[nodes]) for row in value)))
            longitude[north] = east
    return facts, texts


def own_facts(graph: Graph, settings: EvidenceSettings, ignored: Flags, edges: Indices) -> OwnFacts:
    """`ignored` flags attributes, and `edges` holds the triples that are not ignored."""
    attributes, written = len(graph.attributes), graph.labels
    is_label = label_ranks(graph.attributes) >= 0
    facts = Facts(*graph.literals.T)
    facts = facts[(np.where(is_label, settings.names, settings.literals) & ~ignored)[facts.path]]
    longitude = np.full(attributes + CLASS_PATH + 1, -1, np.int32)
    facts, texts = _with_points(graph, facts, longitude)

    def add(nodes: Indices, path: int, values: pa.Array, value: Indices) -> Facts:
        first = sum(map(len, texts))
        texts.append(values)
        return joined_facts(facts, Facts(nodes, np.full_like(nodes, path), first + value))

    if settings.names:
        nodes, endings = names_in_ids(graph, flags(written.is_null()))
        facts = add(nodes, attributes + ID_PATH, endings, np.arange(len(nodes), dtype=np.int32))
        named = np.bincount(nodes, minlength=graph.nodes) > 0
        written = pc.replace_with_mask(written, named, endings)
    if (has_literals := len(facts) > 0) and settings.literals:
        typed = edges[flags(pc.is_in(graph.relations, text(TYPE)))[edges[:, 1]]]
        classes, number = np.unique(typed[:, 2], return_inverse=True)
        names = pc.coalesce(graph.labels.take(classes), id_words(graph.ids.take(classes)))
        facts = add(typed[:, 0], attributes + CLASS_PATH, names, number.astype(np.int32))

    keys = pair_keys(facts.path, facts.text)
    kept = distinct(keys.copy())
    cell, (column, value) = kept.searchsorted(keys).astype(np.int32), unpaired(kept)
    values = pc.utf8_slice_codeunits(pa.concat_arrays(texts).take(value), 0, LONGEST)
    uses = np.bincount(cell, minlength=len(kept)).astype(np.int32)
    cells = Cells(column, pc.utf8_trim_whitespace(pc.utf8_lower(values)), uses)
    is_name = np.zeros(len(longitude), np.bool_)
    is_name[:attributes], is_name[attributes + ID_PATH] = is_label, True
    return OwnFacts(
        Facts(facts.node, facts.path, cell), cells, is_name, longitude, written, has_literals
    )
