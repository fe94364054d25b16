"""Random variations of a task with known answers, for the scorers to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.answer import SIDES
from kgalign.arrays import Flags, Indices
from kgalign.evaluation.generator import generate
from kgalign.formats.reading import read_graph, read_ids, read_links
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.ordering import ordered
from kgalign.graph.resolve import resolve_links
from kgalign.graph.text import flags, joined
from kgalign.task import Task


@dataclass(frozen=True, eq=False)
class Solved:
    """Two graphs and all that is known about them."""

    source: Graph
    target: Graph
    links: Indices
    """(links, 2) seeds and gold alike."""
    source_judged: Flags
    """(source nodes,) those known to have a counterpart, or known to have none."""
    target_judged: Flags


def _solved(
    graphs: Sequence[Graph], lists: Sequence[Links], dangling: Sequence[pa.Array]
) -> Solved:
    source, target = (ordered(graph, side) for graph, side in zip(graphs, SIDES, strict=True))
    links = np.concatenate([resolve_links(each, source, target, "links").pairs for each in lists])
    judged = [
        flags(pc.is_in(graph.ids, ids))
        for graph, ids in zip((source, target), dangling, strict=True)
    ]
    judged[0][links[:, 0]] = judged[1][links[:, 1]] = True
    return Solved(source, target, links, judged[0], judged[1])


def read_solved(folder: Path) -> Solved:
    files = [path for name in ("seeds.tsv", "gold.tsv") if (path := folder / name).exists()]
    return _solved(
        [read_graph(*folder.glob(f"{side}.*")) for side in SIDES],
        [read_links(path) for path in files],
        [read_ids(folder / f"dangling_{side}.txt") for side in SIDES],
    )


def generated(
    entities: int, random: np.random.Generator, dangling: Sequence[float] = (0, 0, 0.3, 0.6)
) -> Solved:
    task = generate(
        entities,
        int(random.integers(1000, 2**31)),
        triples_per_entity=random.choice([2, 3, 5, 8]),
        dangling=random.choice(dangling),
    )
    lists = task.dangling_source, task.dangling_target
    return _solved((task.source, task.target), (task.seeds, task.gold), lists)


def _part(graph: Graph, kept: Flags) -> Graph:
    """The graph without the other nodes."""
    number = (np.cumsum(kept) - 1).astype(np.int32)
    triples = graph.triples[kept[graph.triples[:, 0]] & kept[graph.triples[:, 2]]]
    literals = graph.literals[kept[graph.literals[:, 0]]]
    for column in (triples[:, 0], triples[:, 2], literals[:, 0]):
        column[:] = number[column]
    return replace(
        graph,
        ids=graph.ids.filter(kept),
        entities=int(kept[: graph.entities].sum()),
        fingerprints=graph.fingerprints[kept],
        labels=graph.labels.filter(kept),
        triples=triples,
        literals=literals,
    )


def restricted(solved: Solved, source_kept: Flags, target_kept: Flags) -> Solved:
    links = solved.links[source_kept[solved.links[:, 0]] & target_kept[solved.links[:, 1]]]
    numbers = np.cumsum(source_kept)[links[:, 0]], np.cumsum(target_kept)[links[:, 1]]
    return Solved(
        _part(solved.source, source_kept),
        _part(solved.target, target_kept),
        np.stack(numbers, axis=1).astype(np.int32) - 1,
        solved.source_judged[source_kept],
        solved.target_judged[target_kept],
    )


def _degrees(graph: Graph) -> Indices:
    return np.bincount(graph.triples[:, [0, 2]].ravel(), minlength=graph.nodes).astype(np.int32)


def _described(graph: Graph) -> Flags:
    has: Flags = _degrees(graph) + np.bincount(graph.literals[:, 0], minlength=graph.nodes) > 0
    return has


def corner(solved: Solved, size: int, random: np.random.Generator) -> Solved:
    """A small task: a connected piece of the source, and the target's matching piece."""
    head, _, tail = solved.source.triples.T
    kept = np.zeros(solved.source.nodes, np.bool_)
    kept[random.choice(solved.links[:, 0], 3)] = True
    while (count := int(kept.sum())) < min(size, len(kept)):
        border = np.concatenate([tail[kept[head] & ~kept[tail]], head[kept[tail] & ~kept[head]]])
        reached = border if len(border) else np.flatnonzero(~kept)
        kept[random.choice(reached, 1 + min(count // 4, size - count))] = True
    across = np.zeros(solved.target.nodes, np.bool_)
    across[solved.links[kept[solved.links[:, 0]], 1]] = True
    head, _, tail = solved.target.triples.T
    border = np.concatenate([tail[across[head]], head[across[tail]]])
    across[random.permutation(border)[: size // 3]] = True
    return restricted(solved, kept, across)


def _worn(graph: Graph, random: np.random.Generator) -> Graph:
    """Perhaps with fewer edges, or a coarser vocabulary."""
    lost = random.choice([0, 0, 0, 0, 0, 0.15, 0.3, 0.5])
    triples = graph.triples[random.random(len(graph.triples)) >= lost]
    if random.random() < 0.08:
        words = min(random.choice([1, 5, 30]), len(graph.relations))
        triples[:, 1] = random.integers(max(words, 1), size=len(graph.relations))[triples[:, 1]]
        triples = np.unique(triples, axis=0)
    return replace(graph, triples=triples)


def copied(solved: Solved) -> Solved:
    """The source against itself."""
    graph = solved.source
    links = np.repeat(np.arange(graph.nodes, dtype=np.int32)[:, None], 2, axis=1)
    judged = np.ones(graph.nodes, np.bool_)
    return Solved(graph, replace(graph, ids=joined("copy", graph.ids)), links, judged, judged)


def swapped(solved: Solved) -> Solved:
    judged = solved.target_judged, solved.source_judged
    return Solved(solved.target, solved.source, solved.links[:, ::-1], *judged)


def damaged(solved: Solved, random: np.random.Generator, deleting: float = 0.55) -> Solved:
    """With edges lost, the sides perhaps swapped, and counterparts deleted at a given chance."""
    if random.random() < 0.5:
        solved = swapped(solved)
    solved = replace(
        solved, source=_worn(solved.source, random), target=_worn(solved.target, random)
    )
    links = random.permutation(solved.links)
    shares = random.choice([0, 0.1, 0.2, 0.25, 0.3, 0.4], 2) * (random.random() < deleting)
    first, second = (shares * len(links)).astype(int).cumsum()
    kept = np.ones(solved.source.nodes, np.bool_), np.ones(solved.target.nodes, np.bool_)
    kept[0][links[:first, 0]] = kept[1][links[first:second, 1]] = False
    solved = restricted(solved, *kept)
    return restricted(solved, _described(solved.source), _described(solved.target))


def seeded(solved: Solved, random: np.random.Generator) -> Task:
    """With few seeds or many, perhaps only popular ones, and perhaps some wrong."""
    links = random.permutation(solved.links)
    if random.random() < 0.25:
        links = links[np.argsort(-_degrees(solved.source)[links[:, 0]], kind="stable")]
    count = int(len(links) * random.choice([0.01, 0.03, 0.1, 0.2, 0.3, 0.3, 0.3, 0.5]))
    seeds = links[: max(count, 3)].copy()
    wrong = np.flatnonzero(random.random(len(seeds)) < random.choice([0, 0, 0, 0, 0.03, 0.08]))
    seeds[wrong, 1] = np.roll(seeds[wrong, 1], 1)
    return Task(solved.source, solved.target, seeds[np.argsort(seeds[:, 0])])


def unrelated(first: Solved, second: Solved, random: np.random.Generator) -> tuple[Task, Solved]:
    """Two graphs with nothing in common, and seeds drawn at random."""
    source, target = first.source, second.target
    count = int(min(source.entities, target.entities) * random.choice([0.005, 0.015, 0.05, 0.3]))
    ends = [random.choice(graph.entities, count, replace=False) for graph in (source, target)]
    seeds = np.stack([np.sort(ends[0]), ends[1]], axis=1).astype(np.int32)
    judged = np.ones(source.nodes, np.bool_), np.ones(target.nodes, np.bool_)
    return Task(source, target, seeds), Solved(source, target, seeds[:0], *judged)
