"""Pages of answers, filtered, searched and sorted, at a cost that follows the page's size."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, Field

from kgalign.answer import DECIMALS, SIDES, VERDICTS, Ranking, Side, Verdict
from kgalign.arrays import Flags, Indices, Offsets
from kgalign.evaluation.outcomes import OUTCOMES, Outcome
from kgalign.store.results.names import fold_one
from kgalign.store.results.orders import CELLS, LAST_KEY, Standing
from kgalign.store.results.result import Result

Sort: TypeAlias = Literal[
    "-probability",
    "probability",
    "-dangling_probability",
    "dangling_probability",
    "label",
    "-label",
    "outcome",
]


class Selection(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    side: Side | None = None
    verdict: Verdict | None = None
    outcome: Outcome | None = Field(default=None, description="How the answer compares with gold.")
    min_probability: float = Field(default=0, ge=0, le=1, description="Of the first candidate.")
    q: str = Field(
        default="",
        max_length=2000,
        description="A whole id, or part of a label whatever its case and accents. The id stands"
        " in for a missing label.",
    )
    sort: Sort = Field(
        default="-probability",
        description="A minus puts the largest first. `outcome` puts errors first.",
    )
    ranking: Ranking = "final"


def select_rows(
    result: Result, selection: Selection, cursor: int, limit: int
) -> tuple[list[int], int | None]:
    """A page of rows from the sort key `cursor` on, and the next cursor."""
    result.check_ranking(selection.ranking)
    search, cursor = _Search(result, selection), min(cursor, LAST_KEY)
    found = np.empty(0, np.int32)
    for steps in search.candidates(search.step_of(cursor), limit + 1):
        found = np.append(found, steps[search.accepts(steps)])
        if len(found) > limit:
            break
    unmoved = result.standing(search.rows_at(found[: limit + 1]), selection.ranking)
    rows, keys = unmoved.row, search.keys(unmoved)
    if len(search.revised.row):
        moved = search.keys(search.revised)
        wanted = search.accepts_revised() & (moved >= cursor)
        rows, keys = np.append(rows, search.revised.row[wanted]), np.append(keys, moved[wanted])
    order = np.argsort(keys)
    return rows[order[:limit]].tolist(), int(keys[order[limit]]) if len(rows) > limit else None


def rows_to_review(
    result: Result, side: Side, cursor: int, limit: int
) -> tuple[list[int], int | None]:
    """The same for the rows most worth a decision, less those that one has touched."""
    touched, entities = result.revised("final").row, result.values[f"{side}.to_review"]
    rows = entities[cursor:][: limit + 1 + len(touched)] + SIDES.index(side) * result.sources
    places = np.flatnonzero(~np.isin(rows, touched))
    next_ = cursor + int(places[limit]) if len(places) > limit else None
    return rows[places[:limit]].tolist(), next_


def rows_named(result: Result, side: Side, name: str) -> list[int]:
    """The rows with this whole name, whatever its case and accents."""
    order, names, name = result.order("final", "label").row, result.names.names, fold_one(name)
    first, last = (
        bisect(order, name, key=lambda row: names[row].as_py())
        for bisect in (bisect_left, bisect_right)
    )
    return [row for row in order[first:last].tolist() if name and result.side(row) == side]


class _Search:
    """A step is a place in the sort order, counted from its end when the sort is descending."""

    def __init__(self, result: Result, selection: Selection) -> None:
        self._result, self._selection = result, selection
        self.revised = result.revised(selection.ranking)
        self._order = result.order(selection.ranking, selection.sort.removeprefix("-"))
        self._descending = selection.sort.startswith("-")
        self.rows = len(self._order.row)
        self._cell = result.values[f"{selection.ranking}.cell"]
        self._filter = np.zeros(CELLS, bool)
        filters = (selection.side, selection.verdict, selection.outcome)
        self._filter[tuple(map(_position, (SIDES, VERDICTS, OUTCOMES), filters))] = True
        self._wanted = self._filter.ravel() & (np.diff(self._order.start) > 0)
        # Each shortlist holds every row that is selected: its size, and how to get it.
        self._shortlists: list[tuple[int, Callable[[], Indices]]] = []
        self._by_probability = result.order(selection.ranking, "probability")
        self._floor = 0
        if selection.min_probability:
            self._require_probability(selection)
        text = selection.q.strip()
        self._text = fold_one(text) if text else ""
        if self._text:
            self._exact = np.array(result.find(text), np.int32)
            likely = result.names.likely(self._text)
            self._shortlists.append((len(likely), lambda: np.append(likely, self._exact)))

    def candidates(self, step: int, size: int) -> Iterator[Indices]:
        """Ascending steps to try, in growing batches.

        Walking the order fills a page quickly when many rows are selected. Once the walk has cost
        a good part of what sorting the smallest shortlist would, few are, and that takes over.
        """
        budget, shortlist = min(self._shortlists, key=lambda s: s[0], default=(0, None))
        while shortlist is None or size * 8 < budget:
            steps = self._walk(step, size)
            yield steps
            if len(steps) < size:
                return
            step, size = int(steps[-1]) + 1, size * 4
        rows = shortlist()
        steps = self._turned(self._order.place[rows[self._wanted[self._cell[rows]]]])
        steps = np.sort(steps[steps >= step])
        steps = steps[np.diff(steps, prepend=-1) > 0]
        while len(steps):
            yield steps[:size]
            steps, size = steps[size:], size * 4

    def accepts(self, steps: Indices) -> Flags:
        rows = self.rows_at(steps)
        accepted: Flags = self._by_probability.place[rows] >= self._floor
        if len(self.revised.row):
            accepted &= ~np.isin(rows, self.revised.row)
        return accepted & self._named(rows) if self._text else accepted

    def accepts_revised(self) -> Flags:
        shown = self.revised.probability.astype(np.float64).round(DECIMALS)
        accepted: Flags = self._filter.ravel()[self.revised.cell]
        accepted &= shown >= self._selection.min_probability
        return accepted & self._named(self.revised.row) if self._text else accepted

    def keys(self, standing: Standing) -> Offsets:
        """Numbers that ascend as the list goes on. A page begins at one, whatever moves."""
        name = self._selection.sort.removeprefix("-")
        labelled = name == "label"
        keys = self._order.place[standing.row].astype(np.int64) if labelled else standing.keys(name)
        return LAST_KEY - keys if self._descending else keys

    def step_of(self, key: int) -> int:
        first, last = 0, self.rows if key else 0
        # A search by many probes at a time, since each costs little more than one.
        while first < last:
            steps = np.arange(first, last, (last - first) // 256 + 1, dtype=np.int32)
            keys = self.keys(self._result.standing(self.rows_at(steps), self._selection.ranking))
            below = int(keys.searchsorted(key))
            first = int(steps[below - 1]) + 1 if below else first
            last = int(steps[below]) if below < len(steps) else last
        return first

    def _named(self, rows: Indices) -> Flags:
        return self._result.names.hold(rows, self._text) | np.isin(rows, self._exact)

    def rows_at(self, steps: Indices) -> Indices:
        return self._order.row[self._turned(steps)]

    def _turned(self, places: Indices) -> Indices:
        return np.int32(self.rows - 1) - places if self._descending else places

    def _walk(self, step: int, size: int) -> Indices:
        first, last = (0, self.rows - step) if self._descending else (step, self.rows)
        if self._order is self._by_probability:
            first = max(first, self._floor)
        window = slice(-size, None) if self._descending else slice(size)
        slices = [self._order.between(c, first, last)[window] for c in self._cells()]
        return np.sort(self._turned(np.concatenate([self._order.places[:0], *slices])))[:size]

    def _cells(self) -> list[int]:
        return list(np.flatnonzero(self._wanted))

    def _require_probability(self, selection: Selection) -> None:
        order, probability = (
            self._by_probability,
            self._result.values[f"{selection.ranking}.probability"],
        )
        self._floor = bisect_left(
            order.row, selection.min_probability, key=lambda r: round(probability.item(r), DECIMALS)
        )
        slices = {cell: order.between(cell, self._floor, self.rows) for cell in self._cells()}
        for cell, places in slices.items():
            self._wanted[cell] = len(places) > 0
        if order is not self._order:
            parts = [order.places[:0], *slices.values()]
            self._shortlists.append(
                (sum(map(len, parts)), lambda: order.row[np.concatenate(parts)])
            )


def _position(choices: tuple[str, ...], choice: str | None) -> int | slice:
    return slice(None) if choice is None else choices.index(choice)
