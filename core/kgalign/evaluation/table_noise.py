"""Writing invented things down as one table would: with gaps, slips and habits of its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import TypeAlias

import numpy as np

from kgalign.evaluation.wording import LETTERS, with_columns
from kgalign.graph.builder import GraphBuilder
from kgalign.graph.graph import Graph
from kgalign.graph.report import ReadingReport
from kgalign.graph.text import text

Row: TypeAlias = list[str]
WORDY = ("person", "title", "address", "description")


@dataclass(frozen=True)
class _Habits:
    """The chance of each thing befalling a value of one column."""

    missing: float
    stale: float
    misspelt: float
    shortened: float
    lengthened: float
    reworded: float
    """The chance for each word of a long text that it gives way to another, or to none."""
    jitter: float
    """How far a quantity is off, as a share of a number or in degrees."""
    suffix: str
    """What most values are lengthened by, if it is always the same."""


def _habits(kind: str, noise: float, is_key: bool, extra: str, random: Random) -> _Habits:
    def rate(*choices: float) -> float:
        return min(noise * random.choice(choices), 0.9)

    return _Habits(
        missing=rate(0, 0, 0.03)
        if is_key
        else random.choice([0, 0, 0, 0.05, 0.2, 0.5]) * (noise > 0),
        stale=rate(0, 0, 0, 0.02)
        if is_key
        else rate(0, 0.03, 0.1, 0.3) * {"sex": 0.1, "point": 0.02}.get(kind, 1),
        misspelt=rate(0.05, 0.15, 0.3) * (0.3 if kind in ("code", "date", "year") else 1),
        shortened=rate(0, 0, 0.1, 0.4),
        lengthened=random.choice([0, 0, 0, 0, 0.1, 0.9]) * (noise > 0),
        reworded=min(rate(0, 0, 0.2, 0.4), 0.5),
        jitter=random.choice([0, 0, 0.001, 0.01, 0.1]) * (noise > 0),
        suffix=extra * (random.random() < 0.5),
    )


def _misspelt(value: str, random: Random) -> str:
    """Slips fall on letters where there are any, since people take more care over numbers."""
    letters = [i for i, c in enumerate(value) if c.isalpha()]
    careless = len(letters) < 4 or random.random() < 0.05
    place = random.choice(
        [i for i, c in enumerate(value) if c.isalnum()] or [0] if careless else letters
    )
    if value[place].isdigit():
        return value[:place] + str(random.randrange(10)) + value[place + 1 :]
    old, new, after = value[place], random.choice(LETTERS), value[place + 1 : place + 2]
    middle = random.choice([new + after, after, old + new + after, after + old])
    return value[:place] + middle + value[place + 2 :] or value


def _written(value: str, other: str, kind: str, habits: _Habits, random: Random) -> str:
    """`other` is some other thing's value in the same column."""
    if random.random() < habits.missing:
        return ""
    if random.random() < habits.stale:
        return other
    off = habits.jitter * random.lognormvariate(0, 0.8)
    if kind == "point":
        return ", ".join(f"{float(x) + random.gauss(0, off / 2):.5f}" for x in value.split(","))
    if kind == "number":
        return f"{float(value) * (1 + random.gauss(0, off)):.{2 * ('.' in value)}f}"
    words = value.split()
    if kind in WORDY and len(words) > 4:
        spare = [word for word in other.split() if word.isalpha()] + [""] * 4
        kept = (random.choice(spare) if random.random() < habits.reworded else w for w in words)
        words = " ".join(kept).split() or words
    if (kind in WORDY or kind == "given") and random.random() < habits.shortened:
        place = random.randrange(len(words))
        if words[place].isalpha():
            words[place] = words[place][: random.choice([1, 3, *[0, 0] * (len(words) > 2)])]
    if kind in WORDY and random.random() < habits.lengthened:
        words.insert(
            random.choice([0, 1, len(words), len(words)]), habits.suffix or other.split()[-1]
        )
    value = " ".join(words).strip()
    while kind != "sex" and random.random() < min(habits.misspelt, 0.6):
        value = _misspelt(value, random)
    return value


def written_table(
    things: list[Row],
    kinds: list[str],
    groups: list[str],
    other: Callable[[], Row],
    noise: float,
    random: Random,
) -> Graph:
    """Write a record for each thing. `other` draws an unrelated one, and `noise` scales slips.

    If there are `groups`, each is a further entity, which the things of that category lead to.
    """
    others = [other() for _ in range(min(len(things), 400) + 20)]
    columns: dict[str, list[str]] = {}
    for i, kind in enumerate(kinds):
        habits = _habits(kind, noise, i == 0, others[0][i].split()[-1], random)
        values = [
            _written(row[i], random.choice(others)[i], kind, habits, random) for row in things
        ]
        if kind == "code" and "name" in columns and random.random() < 0.4:
            named = zip(columns["name"], things, strict=True)
            columns["name"] = [
                f"{name} {row[i]}" if random.random() < 0.5 else name for name, row in named
            ]
        if kind == "category" and random.random() < 0.1:
            values = [value[::-1] for value in values]
        if i == 0 and kind in ("title", "person") and random.random() < 0.8:
            columns["name"] = values
        elif i < 2 or random.random() < 0.9:
            columns[f"{kind}{i}{random.choice(['', '', 'b'])}"] = values
    if len(columns) > 1 and kinds[1] != "point" and random.random() < 0.2:
        first, second, *_ = columns.values()
        share, merge = random.choice([0.1, 0.3, 1]), random.random() < 0.5
        for row, (a, b) in enumerate(zip(first, second, strict=True)):
            if random.random() < share:
                first[row], second[row] = (f"{a} {b}".strip(), "") if merge else (b, a)
    for number in range(random.choice([0, 0, 0, 1, 3])):
        spread = random.choice([3, 1000, 10**7])
        columns[f"own{random.random()}{number}"] = [str(random.randrange(spread)) for _ in things]
    return _as_graph(
        columns, groups, [row[kinds.index("category")] for row in things] if groups else []
    )


def _as_graph(columns: dict[str, list[str]], groups: list[str], memberships: list[str]) -> Graph:
    records = len(next(iter(columns.values())))
    builder = GraphBuilder()
    builder.add_nodes(text([f"r{number}" for number in range(records + len(groups))]))
    columns = {name: values + [""] * len(groups) for name, values in columns.items()}
    graph = builder.build(ReadingReport(format="synthetic"))
    if groups:
        columns.setdefault("name", [""] * graph.nodes)[records:] = groups
        edges = [(row, 0, records + groups.index(group)) for row, group in enumerate(memberships)]
        graph = replace(
            graph, relations=text(["in"]), triples=np.array(edges, np.int32).reshape(-1, 3)
        )
    return with_columns(graph, columns)
