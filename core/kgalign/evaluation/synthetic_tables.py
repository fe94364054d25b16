"""Invented pairs of tables with known answers, for the scorer to learn from.

Real tables are hard where things resemble each other: the next flat in a building, a sibling, a
namesake. So the things here come in such families, which may be split between the two tables.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from random import Random
from string import ascii_uppercase

import numpy as np

from kgalign.evaluation.damage import Solved
from kgalign.evaluation.table_noise import Row, written_table

THEMES = (
    ("given", "surname", "sex", "date", "address", "category", "code", "code"),
    ("person", "date", "category", "year", "code", "address"),
    ("address", "category", "code", "point"),
    ("title", "category", "number", "code", "description", "category"),
    ("title", "code", "category", "number", "number"),
    ("title", "point"),
    ("given", "surname", "sex", "date", "address", "category"),
    ("title", "point", "category", "number", "category"),
    ("title", "person", "year", "category", "number"),
    ("code", "category", "date", "number"),
)
"""The kinds of column that go together. A table has the first one, and some of the rest."""


@dataclass(frozen=True)
class Vocabulary:
    """Real words and titles, from the tasks that weights may be fitted on."""

    given_names: Sequence[str]
    surnames: Sequence[str]
    titles: Sequence[Sequence[str]]
    """A list for each field of life."""


class _World:
    """Draws the values of things."""

    def __init__(self, vocabulary: Vocabulary, kinds: list[str], random: Random) -> None:
        self.kinds, self._random = kinds, random
        self._given = random.choices(vocabulary.given_names, k=random.choice([30, 200, 2000]))
        self._surnames = random.choices(vocabulary.surnames, k=random.choice([100, 1000, 5000]))
        if random.random() < 0.3:
            halves = [(name[:4], name[-4:]) for name in self._surnames[:20]]
            self._surnames = [first + last for first, _ in halves for _, last in halves]
        self._titles = random.choice(vocabulary.titles)
        words = [word for title in random.choices(self._titles, k=3000) for word in title.split()]
        self._words = random.choices(
            [w for w in words if w.isalpha()], k=random.choice([30, 300, 5000])
        )
        self._real_titles, self._numbered = (
            random.random() < 0.5,
            random.choice([0, 0, 0.1, 0.5, 1]),
        )
        self._serial_codes = random.choice([0, 0.7])
        self._area = random.choice([0.1, 3, 60])
        self._draws = [self._column(kind) for kind in kinds]

    def _common(self, values: Sequence[str]) -> str:
        return values[int(len(values) * self._random.random() ** 1.6)]

    def _mark(self) -> str:
        number, letter = self._random.randint(1, 9), self._random.choice("ABCDEF")
        marks = number, number, f"{number}{letter}", letter, self._random.randint(10, 2020)
        return str(self._random.choice(marks))

    def _title(self) -> str:
        random = self._random
        words = random.choices(self._words, k=random.choice([1, 2, 2, 2, 3, 4]))
        title = random.choice(self._titles) if self._real_titles else " ".join(words)
        return f"{title} {self._mark()}" if random.random() < self._numbered else title

    def _address(self) -> str:
        random = self._random
        street = f"{self._common(self._surnames[:60])} {random.choice(['Street', 'Road', 'Lane'])}"
        flat = f" Flat {self._mark()}" * (random.random() < self._numbered)
        return f"{random.randint(1, 400)} {street}{flat}"

    def _column(self, kind: str) -> Callable[[], str]:
        random = self._random
        categories = random.choices(self._surnames, k=random.choice([3, 8, 30, 200]))
        digits, letters = random.choice([4, 6, 7, 10]), random.choice([0, 0, 2, 3])
        scale, places = random.choice([10, 300, 100_000]), random.choice([0, 0, 2])
        draws: dict[str, Callable[[], str]] = {
            "given": lambda: self._common(self._given),
            "surname": lambda: self._common(self._surnames),
            "person": lambda: f"{self._common(self._given)} {self._common(self._surnames)}",
            "sex": lambda: random.choice("MF"),
            "title": self._title,
            "address": self._address,
            "description": lambda: " ".join(random.choices(self._words, k=random.randint(5, 40))),
            "category": lambda: self._common(categories),
            "date": lambda: date.fromordinal(random.randint(708_000, 735_000)).isoformat(),
            "year": lambda: str(random.randint(1940, 2020)),
            "number": lambda: f"{scale * random.lognormvariate(0, 1):.{places}f}",
            "code": lambda: (
                "".join(random.choices(ascii_uppercase, k=letters))
                + str(random.randrange(10 ** (digits - 1), 10**digits))
            ),
            "point": lambda: ", ".join(
                f"{random.uniform(-1, 1) * self._area + 9:.5f}" for _ in "xy"
            ),
        }
        return draws[kind]

    def thing(self) -> Row:
        return [draw() for draw in self._draws]

    def relative(self, of: Row, kinship: str) -> tuple[Row, Row]:
        """Give a thing that resembles another, and that other, which may gain a number."""
        random, fresh, of = self._random, self.thing(), list(of)
        if kinship == "namesake":
            named = 2 if self.kinds[:2] == ["given", "surname"] else 1
            return of[:named] + fresh[named:], of
        changes = {"code": 0.95, "number": 0.5, "sex": 0.5, "date": 0.6, "year": 0.5, "point": 0.9}
        row = [
            new if random.random() < changes.get(kind, 0.1) else old
            for kind, old, new in zip(self.kinds, of, fresh, strict=True)
        ]
        for i, kind in enumerate(self.kinds):
            if kind == "code" and i and random.random() < self._serial_codes:
                row[i] = of[i][: -random.choice([1, 2])] + fresh[i][-2:]
            if kind == "point" and row[i] != of[i]:
                away = random.choice([0.01, 0.1, 1])
                row[i] = ", ".join(f"{random.gauss(float(x), away):.5f}" for x in of[i].split(","))
        words = of[0].split()
        numbered = [
            i for i, word in enumerate(words) if any(map(str.isdigit, word)) or len(word) == 1
        ]
        if kinship == "series" and self.kinds[0] in ("title", "address"):
            if not numbered or (
                self.kinds[0] == "address" and len(words) < 5 and random.random() < 0.7
            ):
                words += [*random.choice([[], ["type"], ["part"], ["no"]]), self._mark()]
                of[0], numbered = " ".join(words), [len(words) - 1]
            old = words[numbered[-1]]
            place = random.choice([i for i, c in enumerate(old) if c.isdigit()] or [0])
            others = ("123456789" if old[place].isdigit() else "ABCDEF").replace(old[place], "")
            words[numbered[-1]] = old[:place] + random.choice(others) + old[place + 1 :]
        else:
            place = random.randrange(len(words))
            words[place] = (fresh[0].split() * len(words))[place]
            words = fresh[0].split() if random.random() < 0.3 else words
        return [" ".join(words), *row[1:]], of


def synthetic_tables(vocabulary: Vocabulary, size: int, seed: int, *, tidy: bool = False) -> Solved:
    """Invent two tables, of which the first has about `size` records.

    `tidy` ones have few slips and mostly the same things, and their other things are often related.
    """
    random = Random(seed)
    first, *others = random.choice(THEMES)
    share = random.choice([0, 0, 0.3, 0.6, 1, 1, 1])
    rest = [kind for kind in others if kind in ("surname", "point") or random.random() < share]
    world = _World(vocabulary, [first, *rest], random)
    shared = random.choice([1, 0.95, 0.85, 0.85, 0.6, 0.6, 0.3, 0.1] if size > 3 else [0.6])
    unshared = size * random.choice([1 - shared, 1 - shared, 0, 0.5, 3 if size > 1000 else 7])
    if size < 100 and random.random() < 0.8:
        unshared = random.choice([30, 300, 300, 1500])
    if tidy:
        shared = random.choice([0.8, 0.9, 0.96])
        unshared = size * (1 - shared)
    sides = [(True, random.random() < shared) for _ in range(size)] + [(False, True)] * int(
        unshared
    )
    random.shuffle(sides)

    kinships = random.sample(
        ["series", "series", "sibling", *["namesake"] * bool(rest)], random.choice([1, 2])
    )
    related, split = random.choice([0, 0.03, 0.2, 0.6]), random.choice([0, 0, 0.2, 0.5, 1])
    split = random.choice([0, 0.3, 1, 1]) if tidy else split
    rows: list[Row] = []
    lone: dict[tuple[bool, bool], list[int]] = {
        (True, False): [],
        (False, True): [],
        (True, True): [],
    }
    for side in sides:
        opposite = lone[not side[0], not side[1]] if side[0] != side[1] else []
        parent = None
        if opposite and random.random() < split:
            parent = opposite.pop()
        elif rows and random.random() < related:
            parent = random.randrange(max(len(rows) - 4, 0), len(rows))
        if parent is None:
            lone[side].append(len(rows))
            rows.append(world.thing())
        else:
            row, rows[parent] = world.relative(rows[parent], random.choice(kinships))
            rows.append(row)

    present = np.array(sides)
    noise = random.choice([0, 0.1, 0.2, 0.3, 0.5] if tidy else [0, 0.1, 0.3, 0.3, 1, 1, 2])
    grouped = "category" in world.kinds and random.random() < 0.25
    groups = sorted({row[world.kinds.index("category")] for row in rows}) if grouped else []
    tables = [
        written_table(
            [rows[i] for i in np.flatnonzero(has)], world.kinds, groups, world.thing, noise, random
        )
        for has in present.T
    ]
    present = np.vstack([present, np.ones((len(groups), 2), np.bool_)])
    links = (present.cumsum(axis=0) - 1)[present.all(axis=1)].astype(np.int32)
    judged = [np.ones(table.nodes, np.bool_) for table in tables]
    return Solved(tables[0], tables[1], links, judged[0], judged[1])
