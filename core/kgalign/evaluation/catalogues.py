"""Tasks like those of merging catalogues, which the benchmark tasks are not: clean, and typed."""

from dataclasses import replace

import numpy as np

from kgalign.arrays import Indices
from kgalign.evaluation.damage import Solved
from kgalign.graph.graph import Graph
from kgalign.graph.text import text


def copied(solved: Solved, random: np.random.Generator) -> Solved:
    """The target against itself, each side missing a few edges of its own."""
    graph, nodes = solved.target, np.arange(solved.target.nodes, dtype=np.int32)
    source, target = (
        replace(graph, triples=graph.triples[random.random(len(graph.triples)) > lost])
        for lost in random.choice([0, 0.03, 0.1], 2)
    )
    judged = np.ones(graph.nodes, np.bool_)
    return Solved(source, target, np.column_stack([nodes, nodes]), judged, judged)


def _with_classes(graph: Graph, kind: Indices, kinds: int) -> Graph:
    nodes = np.arange(graph.nodes)
    edges = [nodes, np.full(graph.nodes, len(graph.relations)), graph.nodes + kind]
    return replace(
        graph,
        ids=text([*graph.ids.to_pylist(), *(f"_:class{number}" for number in range(kinds))]),
        fingerprints=np.resize(graph.fingerprints, graph.nodes + kinds),
        labels=text([*graph.labels.to_pylist(), *[None] * kinds]),
        relations=text([*graph.relations.to_pylist(), "type"]),
        triples=np.concatenate([graph.triples, np.stack(edges, axis=1)], dtype=np.int32),
    )


def typed(solved: Solved, random: np.random.Generator) -> Solved:
    """Every node gets a class, which follows from one of its relations and is its counterpart's."""
    kinds, source, target = int(random.choice([2, 6, 20])), solved.source, solved.target
    kind = np.zeros(target.nodes, np.int32)
    np.maximum.at(kind, target.triples[:, 0], target.triples[:, 1] + 1)
    kind %= kinds
    source_kind = random.choice(kind, source.nodes)
    source_kind[solved.links[:, 0]] = kind[solved.links[:, 1]]
    classes = np.add.outer(np.arange(kinds), [source.nodes, target.nodes])
    return Solved(
        _with_classes(source, source_kind, kinds),
        _with_classes(target, kind, kinds),
        np.concatenate([solved.links, classes], dtype=np.int32),
        np.append(solved.source_judged, np.ones(kinds, np.bool_)),
        np.append(solved.target_judged, np.ones(kinds, np.bool_)),
    )
