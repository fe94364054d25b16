"""Setting up the literal signal for a task."""

from dataclasses import replace

import numpy as np

from kgalign.arrays import Offsets
from kgalign.graph.graph import Graph
from kgalign.graph.labels import plain_name
from kgalign.packed import pair_keys
from kgalign.progress import Progress
from kgalign.signals.literals import meanings
from kgalign.signals.literals.agreeing import MustAgree
from kgalign.signals.literals.corpus import Corpus, read_corpus
from kgalign.signals.literals.lookalikes import Nodes
from kgalign.signals.literals.records import Records
from kgalign.signals.literals.signal import Literals
from kgalign.signals.opening import Ground, Opening


def _paths(corpus: Corpus, attributes: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Give the paths of pairs of attributes. A longitude is found under its latitude."""

    def path(records: Records, attribute: int) -> int:
        return int(next(iter(np.flatnonzero(records.longitude == attribute)), attribute))

    return sorted({(path(corpus.source, a), path(corpus.target, b)) for a, b in attributes})


def _keys(paths: list[tuple[int, int]]) -> Offsets:
    return pair_keys(*np.array(paths, np.int32).reshape(-1, 2).T)


def _same_names(source: Graph, target: Graph) -> list[tuple[int, int]]:
    """Pair the attributes whose names end alike, whatever their case and spacing."""
    own, other = (
        {plain_name(name): number for number, name in enumerate(graph.attributes.to_pylist())}
        for graph in (source, target)
    )
    return [(number, other[name]) for name, number in own.items() if name in other]


def open_literals(ground: Ground) -> Opening | None:
    task, settings, seeds = ground.task, ground.settings, ground.seeds
    if not (corpus := read_corpus(ground)):
        return None
    prevalence = [
        replace(side, is_open=side.is_open | (np.diff(records.start) > 0) & ~side.is_seed)
        for side, records in zip(ground.prevalence, (corpus.source, corpus.target), strict=True)
    ]
    vectors = np.zeros((len(corpus.written_names), 0), np.int8)
    near: list[Offsets] = []
    if encoded := meanings.wanted(corpus, settings):
        ground.listener(Progress("encoding names", 0.03))
        vectors, near = meanings.meanings(corpus, settings)
    is_open = np.concatenate([side.is_open for side in prevalence])
    is_entity = np.concatenate(
        [np.arange(g.nodes) < g.entities for g in (task.source, task.target)]
    )
    fields = (
        _keys(_paths(corpus, ground.rules.paired)),
        _keys(_paths(corpus, _same_names(task.source, task.target))),
    )
    nodes = Nodes(is_open, is_entity, task.source.nodes, seeds)
    literals = Literals(corpus, nodes, (vectors, near), fields)
    named = np.split(np.diff(corpus.names.start) > 0, [task.source.nodes])
    found = {
        "names": all(side.any() for side in named),
        "values": len(corpus.descriptions.gram),
        "shared ids": len(corpus.twins),
        "name meanings": encoded,
    }
    leads = len(seeds) + len(literals.candidates)
    used = [name for name, there in found.items() if there and leads]
    strict = tuple(
        MustAgree.of(corpus, *paths) for paths in _paths(corpus, ground.rules.must_agree)
    )
    return Opening(literals, used, prevalence, literals.anchors, literals.rivals, strict)
