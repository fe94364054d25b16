"""Random variations of a task with known answers, for the scorers to learn from."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from kgalign.answer import SIDES
from kgalign.arrays import Flags, Indices
from kgalign.formats.reading import read_graph, read_ids, read_links
from kgalign.graph.graph import Graph
from kgalign.graph.ordering import ordered
from kgalign.graph.resolve import resolve_links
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


def read_solved(folder: Path) -> Solved:
    source, target = (ordered(read_graph(*folder.glob(f"{side}.*")), side) for side in SIDES)
    files = [path for name in ("seeds.tsv", "gold.tsv") if (path := folder / name).exists()]
    links = np.concatenate(
        [resolve_links(read_links(path), source, target, path.stem).pairs for path in files]
    )
    judged = []
    for column, (side, graph) in enumerate(zip(SIDES, (source, target), strict=True)):
        dangling = read_ids(folder / f"dangling_{side}.txt")
        judged.append(pc.is_in(graph.ids, dangling).to_numpy(zero_copy_only=False))
        judged[-1][links[:, column]] = True
    return Solved(source, target, links, *judged)


def _degrees(graph: Graph) -> Indices:
    ends = np.concatenate([graph.triples[:, 0], graph.triples[:, 2], graph.literals[:, 0]])
    return np.bincount(ends, minlength=graph.nodes).astype(np.int32)


def _worn(graph: Graph, gone: Indices, random: np.random.Generator) -> Graph:
    """Without the nodes in `gone`, and perhaps with fewer edges or a coarser vocabulary."""
    present = np.ones(graph.nodes, np.bool_)
    present[gone] = False
    head, _, tail = graph.triples.T
    kept = random.random(len(head)) >= random.choice([0, 0, 0, 0, 0.15, 0.3, 0.5])
    triples = graph.triples[present[head] & present[tail] & kept]
    if random.random() < 0.12:
        words = min(random.choice([1, 5, 30]), len(graph.relations))
        triples[:, 1] = random.integers(max(words, 1), size=len(graph.relations))[triples[:, 1]]
        triples = np.unique(triples, axis=0)
    return replace(graph, triples=triples, literals=graph.literals[present[graph.literals[:, 0]]])


def damaged(solved: Solved, random: np.random.Generator) -> tuple[Task, Solved]:
    """Counterparts deleted, edges lost, sides swapped; few, many, only popular or some wrong seeds."""
    if random.random() < 0.5:
        judged = solved.target_judged, solved.source_judged
        solved = Solved(solved.target, solved.source, solved.links[:, ::-1], *judged)
    links = random.permutation(solved.links)
    shares = random.choice([0, 0.1, 0.2, 0.25, 0.3], 2) * (random.random() < 0.55)
    first, second = (shares * len(links)).astype(int).cumsum()
    source = _worn(solved.source, links[:first, 0], random)
    target = _worn(solved.target, links[first:second, 1], random)
    degree = _degrees(source)
    links = links[(degree[links[:, 0]] > 0) & (_degrees(target)[links[:, 1]] > 0)]
    if random.random() < 0.25:
        links = links[np.argsort(-degree[links[:, 0]], kind="stable")]
    count = int(len(links) * random.choice([0.01, 0.03, 0.1, 0.2, 0.3, 0.3, 0.3, 0.5]))
    seeds = links[: max(count, 3)].copy()
    wrong = np.flatnonzero(random.random(len(seeds)) < random.choice([0, 0, 0, 0, 0.03, 0.08]))
    seeds[wrong, 1] = np.roll(seeds[wrong, 1], 1)
    task = Task(source, target, np.ascontiguousarray(seeds[np.argsort(seeds[:, 0])]))
    return task, replace(solved, source=source, target=target, links=links)
