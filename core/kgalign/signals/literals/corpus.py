"""The two graphs' literals, read once: names, records and their texts' vectors."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags
from kgalign.graph.graph import Graph
from kgalign.graph.labels import label_ranks
from kgalign.graph.text import text
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.signals.literals.grams import Vectors, vectorise
from kgalign.signals.literals.identifiers import names_in_ids, shared_iris
from kgalign.signals.literals.records import Facts, Records, joined_facts, records
from kgalign.signals.literals.spelling import canonical, foreign_share
from kgalign.signals.structure.layout import Layout
from kgalign.sorting import offsets, sorted_order
from kgalign.task import Pairs, Task
from kgalign.threads import in_parallel

SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Corpus:
    """Vectors of nodes have the source's rows and then the target's."""

    source: Records
    target: Records
    values: Vectors
    """A row for each text."""
    names: Vectors
    written_names: pa.Array
    """A row for each node: one of its names as written, or null."""
    descriptions: Vectors
    twins: Pairs
    """Nodes with the same IRI."""
    scripts_differ: bool


@dataclass(frozen=True, eq=False)
class _Own:
    facts: Facts
    is_name: Flags
    """(facts,)"""
    texts: pa.Array
    paths: int
    """The graph's attributes, and one more for the endings of ids."""
    written_names: pa.Array


def _own(graph: Graph, settings: EvidenceSettings) -> _Own:
    facts, texts = Facts(*graph.literals.T), graph.values
    is_label, written = label_ranks(graph.attributes) >= 0, graph.labels
    facts = facts[np.where(is_label, settings.names, settings.literals)[facts.path]]
    if settings.names:
        nodes, endings = names_in_ids(graph, written.is_null().to_numpy(zero_copy_only=False))
        path = np.full(len(nodes), len(is_label), np.int32)
        facts = joined_facts(
            facts, Facts(nodes, path, np.arange(len(nodes), dtype=np.int32) + len(texts))
        )
        texts = pa.concat_arrays([texts, endings])
        written = pc.replace_with_mask(
            written, np.bincount(nodes, minlength=graph.nodes) > 0, endings
        )
    is_name = np.append(is_label, True)[facts.path]
    return _Own(facts, is_name, texts, len(is_label) + 1, written)


def _node_vectors(spellings: pa.Array, task: Task, parts: list[Facts], letters: bool) -> Vectors:
    """Each of `parts` gives its facts' depths in place of their paths."""
    facts = joined_facts(
        parts[0], Facts(parts[1].node + task.source.nodes, parts[1].path, parts[1].text)
    )
    facts = facts[sorted_order(facts.node, facts.path)]
    start = offsets(facts.node, task.source.nodes + task.target.nodes)
    return vectorise(spellings, start, facts.text, facts.path, letters=letters)


def read_corpus(
    task: Task, layouts: tuple[Layout, Layout], settings: EvidenceSettings
) -> Corpus | None:
    """None if the graphs have no literals and no ids that could be compared."""
    graphs = task.source, task.target
    sides = in_parallel(lambda graph: _own(graph, settings), graphs)
    nothing = np.zeros(0, np.int32)
    *twins, hosts = (
        shared_iris(*graphs) if settings.shared_ids != "ignore" else (nothing, nothing, text([]))
    )
    if not (len(hosts) or all(len(side.facts) for side in sides)):
        return None

    samples = [side.texts.take(side.facts.text[:: 1 + len(side.facts) // SAMPLE]) for side in sides]
    scripts_differ = abs(foreign_share(samples[0]) - foreign_share(samples[1])) > 0.15
    spelled = in_parallel(lambda side: canonical(side.texts, transliterate=scripts_differ), sides)
    encoded, host = pa.concat_arrays(spelled).dictionary_encode(), hosts.dictionary_encode()
    numbers = np.split(encoded.indices.to_numpy(), [len(spelled[0])])
    # A shared IRI is a text with no letters, so that it is either equal or wholly unlike.
    spellings = pa.concat_arrays([encoded.dictionary, text([""] * len(hosts))])
    said = pc.binary_length(spellings).to_numpy() > 0
    iri_texts = np.arange(len(encoded.dictionary), len(spellings), dtype=np.int32)

    named = [
        np.bincount(s.facts.node[s.is_name], minlength=g.nodes) > 0
        for s, g in zip(sides, graphs, strict=True)
    ]
    # Names have their own view, unless one graph lacks them: another attribute may hold them there.
    names_apart = all(
        2 * has.sum() > np.count_nonzero(np.bincount(side.facts.node))
        for has, side in zip(named, sides, strict=True)
    )
    made, name_parts, described = [], [], []
    for number, side in enumerate(sides):
        facts = Facts(side.facts.node, side.facts.path, numbers[number][side.facts.text])
        own_names = facts[side.is_name & said[facts.text]]
        name_parts.append(Facts(own_names.node, np.zeros_like(own_names.path), own_names.text))
        iris = Facts(twins[number], host.indices.to_numpy() + side.paths, iri_texts)
        own = joined_facts(facts[said[facts.text]], iris)
        is_name = np.append(side.is_name[said[facts.text]], np.zeros(len(iris), np.bool_))
        record = records(
            own,
            side.paths + len(host.dictionary),
            ~(is_name & names_apart),
            said[own.text],
            named[number],
            layouts[number],
        )
        node = np.repeat(np.arange(graphs[number].nodes, dtype=np.int32), np.diff(record.start))
        found = Facts(node, record.depth[record.path], record.text)[said[record.text]]
        described.append(
            joined_facts(found, name_parts[-1]) if len(found) and names_apart else found
        )
        made.append(record)

    in_records = np.zeros(len(spellings), np.bool_)
    in_records[made[0].text] = in_records[made[1].text] = True
    texts = np.flatnonzero(in_records).astype(np.int32)
    values = vectorise(
        spellings, offsets(texts, len(spellings)), texts, np.zeros_like(texts), letters=True
    )
    terse = sum(map(len, described)) <= 3 * sum(np.count_nonzero(np.diff(r.start)) for r in made)
    return Corpus(
        made[0],
        made[1],
        values,
        _node_vectors(spellings, task, name_parts, letters=True),
        pa.concat_arrays([side.written_names for side in sides]),
        _node_vectors(spellings, task, described, letters=bool(terse)),
        Pairs(*twins),
        scripts_differ,
    )
