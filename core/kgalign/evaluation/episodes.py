"""The tasks that the shipped scorers learn from: endless variations of a few real ones."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from kgalign.evaluation.damage import Solved, corner, damaged, read_solved, seeded, unrelated
from kgalign.evaluation.wording import reworded
from kgalign.task import Task

STRUCTURE_TASKS = ("dbp15k-zh", "openea-dw", "dbpedia-zh-dangling", "openea-dw-dangling", "ga16k")
LARGE_TASK = "contea-zh"
NAMES_TASK = "dbp15k-zh-names"
RECORD_TASKS = ("oaei-persons", "oaei-spimbench")


def structure_episodes(data: Path, random: np.random.Generator) -> Iterator[tuple[Task, Solved]]:
    tasks = [read_solved(data / name) for name in STRUCTURE_TASKS]
    tasks += tasks[:2]
    large = read_solved(data / LARGE_TASK)
    for number in count():
        solved = large if number % 12 == 6 else tasks[number % len(tasks)]
        if number % 24 == 15:
            yield unrelated(*random.permutation(np.array([tasks[number % 4], tasks[4]])), random)
            continue
        if number % 12 == 9:
            solved = corner(solved, random.choice([100, 300, 1500]), random)
        solved = damaged(solved, random)
        yield seeded(solved, random), solved


def literal_episodes(data: Path, random: np.random.Generator) -> Iterator[tuple[Task, Solved]]:
    named = read_solved(data / NAMES_TASK)
    pool = named.target.labels.drop_null().to_pylist()
    tasks = [named, *(read_solved(data / name) for name in STRUCTURE_TASKS[1:4])]
    records = [read_solved(data / name) for name in RECORD_TASKS]
    for number in count():
        if number % 10 == 0:
            solved = named
        elif number % 10 == 5:
            solved = records[number // 10 % 2]
        else:
            solved = tasks[random.choice(4, p=[0.4, 0.3, 0.2, 0.1])]
            solved = corner(solved, random.choice([30, 200, 2000, 5000, 5000, 20_000]), random)
            if random.random() < 0.25:
                source, target = (
                    replace(g, triples=g.triples[:0]) for g in (solved.source, solved.target)
                )
                solved = replace(solved, source=source, target=target)
            if number % 30 == 13:
                sides = (
                    reworded(task, pool, number + i)
                    for i, task in enumerate(
                        (solved, corner(tasks[1], solved.source.nodes, random))
                    )
                )
                yield unrelated(*sides, random)
                continue
            solved = reworded(solved, pool, number)
        solved = damaged(solved, random)
        task = seeded(solved, random)
        yield replace(task, seeds=task.seeds[:0]) if random.random() < 0.45 else task, solved
