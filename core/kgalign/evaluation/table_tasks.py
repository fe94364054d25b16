"""The real tables that the scorer learns from, and random variations of them."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kgalign.arrays import Flags, Indices
from kgalign.evaluation.damage import Solved, read_solved, restricted, swapped
from kgalign.evaluation.synthetic_tables import Vocabulary
from kgalign.formats.reading import read_graph
from kgalign.graph.graph import Graph
from kgalign.graph.labels import choose_labels
from kgalign.graph.ordering import ordered

PAIRS = (
    "abt-buy",
    "abt-buy",
    "abt-buy",
    "dblp-acm",
    "dblp-acm",
    "febrl-dangling",
    "songs",
    "places-dangling",
)
"""Tasks of two tables. One that is named more often is drawn more often."""
CLUSTERS = ("clusters-places", "clusters-songs", "clusters-plants", "clusters-cora")


@dataclass(frozen=True, eq=False)
class Clustered:
    """Tables whose records are known to be in clusters."""

    tables: list[Graph]
    clusters: list[Indices]
    """For each table, every record's cluster."""

    @classmethod
    def read(cls, folder: Path) -> "Clustered":
        with (folder / "gold_clusters.tsv").open(encoding="utf-8") as lines:
            rows = csv.DictReader(lines, delimiter="\t")
            cluster = {(row["graph"], row["entity"]): int(row["cluster"]) for row in rows}
        names = sorted({name for name, _ in cluster})
        tables = [ordered(read_graph(folder / f"{name}.csv.gz"), "source") for name in names]
        numbers = [
            np.array([cluster[name, id_] for id_ in table.ids.to_pylist()], np.int32)
            for name, table in zip(names, tables, strict=True)
        ]
        return cls(tables, numbers)

    def two(self, random: np.random.Generator) -> Solved:
        """Draw two tables with at most one record of each cluster. A lone table is split in two."""
        chosen = random.choice(len(self.tables), 2, replace=len(self.tables) < 2)
        halves = random.random(len(self.clusters[0])) < 0.5
        kept, members = [], []
        for side, table in enumerate(chosen):
            cluster = self.clusters[table]
            rows = random.permutation(len(cluster))
            rows = rows[halves[rows] == side] if len(self.tables) < 2 else rows
            members.append(rows[np.unique(cluster[rows], return_index=True)[1]])
            kept.append(np.isin(np.arange(len(cluster)), members[-1]))
        numbers = (self.clusters[table][rows] for table, rows in zip(chosen, members, strict=True))
        _, first, second = np.intersect1d(*numbers, return_indices=True)
        links = np.column_stack([members[0][first], members[1][second]])
        return restricted(
            Solved(self.tables[chosen[0]], self.tables[chosen[1]], links, *kept), *kept
        )


def _column(graph: Graph, name: str) -> list[str]:
    rows = graph.literals[graph.literals[:, 1] == graph.attributes.index(name).as_py()]
    values: list[str] = graph.values.take(rows[:, 2]).to_pylist()
    return values


def read_table_tasks(data: Path) -> tuple[list[Solved | Clustered], Vocabulary]:
    read = {name: read_solved(data / name) for name in dict.fromkeys(PAIRS)}
    people = read["febrl-dangling"].source
    names = ([n for n in _column(people, c) if n.isalpha()] for c in ("given_name", "surname"))
    titles = [t for task in read.values() if (t := task.target.labels.drop_null().to_pylist())]
    tasks: list[Solved | Clustered] = [read[name] for name in PAIRS]
    tasks += (Clustered.read(data / name) for name in CLUSTERS)
    return tasks, Vocabulary(next(names), next(names), titles)


def _with_fewer_values(
    graph: Graph, columns: Flags, lost: float, random: np.random.Generator
) -> Graph:
    rows = columns[graph.literals[:, 1]] & (random.random(len(graph.literals)) >= lost)
    literals = graph.literals[rows]
    labels = choose_labels(graph.nodes, graph.attributes, graph.values, literals)
    return replace(graph, literals=literals, labels=labels)


def varied_tables(tasks: list[Solved | Clustered], random: np.random.Generator) -> Solved:
    """Draw a task, and perhaps take counterparts, records, columns or single values out of it."""
    task = tasks[random.integers(len(tasks))]
    solved = task.two(random) if isinstance(task, Clustered) else task
    solved = swapped(solved) if random.random() < 0.5 else solved
    kept = np.ones(solved.source.nodes, np.bool_), np.ones(solved.target.nodes, np.bool_)
    broken = solved.links[
        random.random(len(solved.links)) < random.choice([0, 0, 0.2, 0.5, 0.5, 0.8, 0.95])
    ]
    first, second = np.split(broken, [int(len(broken) * random.choice([0, 0.5, 0.5, 1]))])
    kept[0][first[:, 0]] = kept[1][second[:, 1]] = False
    if random.random() < 0.5:
        few = random.permutation(np.flatnonzero(kept[0]))[
            : random.choice([1, 1, 3, 10, 40, 150, 500])
        ]
        kept[0][:] = np.isin(np.arange(len(kept[0])), few)
        if random.random() < 0.4:
            kept[1][random.random(len(kept[1])) < 0.85] = False
            partners = solved.links[np.isin(solved.links[:, 0], few), 1]
            kept[1][np.setdiff1d(partners, second[:, 1])] = True
    solved = restricted(solved, *kept)
    if random.random() < 0.5:
        share, lost = random.choice([0.3, 0.5, 0.8, 1]), random.choice([0, 0, 0.1, 0.3])
        names = np.array(solved.source.attributes.to_pylist())
        dropped = names[
            (random.random(len(names)) > share) & ~np.isin(names, ["name", "title", "surname"])
        ]
        source, target = (
            _with_fewer_values(g, ~np.isin(g.attributes.to_pylist(), dropped), lost, random)
            for g in (solved.source, solved.target)
        )
        solved = replace(solved, source=source, target=target)
    return swapped(solved) if random.random() < 0.5 else solved
