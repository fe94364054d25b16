"""The tasks that the shipped scorers learn from: endless variations of a few real ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from kgalign.answer import SIDES
from kgalign.evaluation.damage import (
    Solved,
    copied,
    corner,
    damaged,
    generated,
    read_solved,
    restricted,
    seeded,
    swapped,
    unrelated,
)
from kgalign.evaluation.synthetic_tables import synthetic_tables
from kgalign.evaluation.table_tasks import read_table_tasks, varied_tables
from kgalign.evaluation.wording import reworded, translated
from kgalign.task import Task

STRUCTURE_TASKS = ("dbp15k-zh", "openea-dw", "dbpedia-zh-dangling", "openea-dw-dangling", "ga16k")
LARGE_TASK = "contea-zh"
NAMES_TASK = "dbp15k-zh-names"
RECORD_TASKS = ("oaei-persons", "oaei-spimbench")


def structure_episodes(
    data: Path, random: np.random.Generator, *, wary: bool = False
) -> Iterator[tuple[Task, Solved]]:
    tasks = [read_solved(data / name) for name in STRUCTURE_TASKS]
    tasks += tasks[:2]
    large = read_solved(data / LARGE_TASK)

    def small(number: int) -> Solved:
        size = random.choice([150, 600, 2000, 6000])
        return (
            generated(size, random)
            if number % 2
            else corner(tasks[random.integers(5)], size, random)
        )

    def barely_touching() -> tuple[Task, Solved]:
        """Most of what looks like a match here is none."""
        size = random.choice([500, 2000, 8000])
        if random.random() < 0.35:
            return unrelated(generated(size, random), generated(size, random), random)
        if random.random() < 0.5:
            solved = generated(size, random, (0.6, 0.8, 0.9, 0.95))
        else:
            solved = _apart(corner(tasks[random.integers(4)], size, random), random, 0.15)
        return seeded(solved, random), solved

    for number in count():
        if wary and number % 6 == 5:
            yield barely_touching()
        if number % 15 == 4:
            pair = (tasks[number % 4], tasks[4]) if number % 60 == 4 else (small(1), small(number))
            yield unrelated(pair[number % 2], pair[1 - number % 2], random)
            continue
        solved = (
            large if number % 15 == 7 else small(number) if number % 5 == 3 else tasks[number % 7]
        )
        solved = damaged(solved, random)
        yield seeded(solved, random), solved


def literal_episodes(data: Path, random: np.random.Generator) -> Iterator[tuple[Task, Solved]]:
    named = read_solved(data / NAMES_TASK)
    pool = named.target.labels.drop_null().to_pylist()
    tasks = [named, *(read_solved(data / name) for name in STRUCTURE_TASKS[1:4])]
    records = [read_solved(data / name) for name in RECORD_TASKS]

    tables, vocabulary = read_table_tasks(data)

    def invented(number: int) -> Solved:
        size = random.choice([12, 60, 300, 2000, 2000, 5000, 5000, 12_000])
        if 50 < size < 10_000 and random.random() < 0.2:
            solved = generated(size, random)
        else:
            solved = corner(tasks[random.choice(4, p=[0.4, 0.3, 0.2, 0.1])], size, random)
        # Tables of records, against each other or against a graph.
        for side in ((), ("source",), ("target",), SIDES)[
            random.choice(4, p=[0.8, 0.08, 0.08, 0.04])
        ]:
            graph = getattr(solved, side)
            solved = replace(solved, **{side: replace(graph, triples=graph.triples[:0])})
        return reworded(solved, pool, number)

    def real_graphs(_: int) -> Solved:
        return damaged(
            named if random.random() < 0.7 else corner(named, 4000, random), random, 0.75
        )

    def kindred_names(number: int) -> Solved:
        piece = corner(named, random.choice([2000, 5000, 9000]), random)
        return damaged(translated(piece, pool, number), random, 0.85)

    def near_copies(number: int) -> Solved:
        """Two editions of one graph, whose names may be the same or may have nothing in common."""
        size = random.choice([5, 8, 20, 60, 120, 400, 1500])
        solved = copied(corner(tasks[random.integers(1, 4)], size, random))
        solved = reworded(solved, pool, number, strange=random.random() < 0.25)
        return damaged(solved, random, 0.7 if size > 10 else 0.2)

    def synthetic(number: int) -> Solved:
        size = random.choice([1, 1, 1, 3, 10, 30, 120, 120, 120, 300, 1000, 3000])
        solved = synthetic_tables(vocabulary, size, number)
        return swapped(solved) if random.random() < 0.5 else solved

    def tidy(number: int) -> Solved:
        return synthetic_tables(vocabulary, random.choice([50, 100, 150, 400]), number, tidy=True)

    # Each maker with its turns in a cycle, and the chance that its task has seeds.
    makers: list[tuple[Callable[[int], Solved], float]] = [
        *[(real_graphs, 0.5)] * 2,
        *[(kindred_names, 0.5)] * 3,
        *[(near_copies, 0.7)] * 3,
        *[(lambda number: damaged(invented(number), random), 0.5)] * 3,
        (lambda number: damaged(records[number % 2], random), 0.2),
        *[(lambda _: varied_tables(tables, random), 0.15)] * 6,
        *[(synthetic, 0.1)] * 16,
        *[(tidy, 0.05)] * 22,
    ]
    for number in count():
        if number % 50 == 4:
            apart = _apart(invented(number), random)
            task, solved = unrelated(apart, apart, random)
            task = replace(task, seeds=task.seeds[:0]) if random.random() < 0.5 else task
        else:
            make, seeding = makers[number * 11 % len(makers)]
            solved = make(number)
            task = Task(solved.source, solved.target, solved.links[:0])
            if random.random() < seeding and len(solved.links) > 3:
                task = seeded(solved, random)
        if min(solved.source.entities, solved.target.entities):
            yield task, solved


def _apart(solved: Solved, random: np.random.Generator, spared: float = 0) -> Solved:
    """Graphs of one kind with little in common: all but a share of the links lose an end."""
    kept = np.ones(solved.source.nodes, np.bool_), np.ones(solved.target.nodes, np.bool_)
    broken = random.permutation(solved.links)[round(spared * len(solved.links)) :]
    first, second = np.array_split(broken, 2)
    kept[0][first[:, 0]] = kept[1][second[:, 1]] = False
    return restricted(solved, *kept)
