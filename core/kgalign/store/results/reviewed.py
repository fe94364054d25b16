"""A result with reviewers' decisions laid over it, at a cost that follows their number.

A pair that a decision rules out is dropped from both sides, and its probability counts as that of
a counterpart not found. Sharing it among the other candidates would break their own sums.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kgalign.answer import ANSWER_SCHEMA, ORIGINS, SIDES, VERDICTS, Ranking
from kgalign.arrays import Flags, Indices, Offsets
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.store.results.orders import Standing
from kgalign.store.results.result import Result, Stored

MATCHED, DANGLING, UNCERTAIN = map(VERDICTS.index, ("matched", "dangling", "uncertain"))
PREDICTED, SEED, REVIEWED = map(ORIGINS.index, ("predicted", "seed", "reviewed"))
UNJUDGED, RIGHT, TOP10, MISSED = map(OUTCOMES.index, ("unjudged", "right", "top10", "missed"))
NEAR_BEST = 0.95
"""Rivals tie for a candidate that is at least this share of their best."""


@dataclass(frozen=True)
class Ruling:
    """A decision about rows. One that was undone is one that the job itself had obeyed."""

    decision: str
    rows: tuple[int, ...]
    undone: bool = False


class ReviewedResult(Result):
    def __init__(self, result: Result, rulings: Iterable[Ruling]) -> None:
        vars(self).update(vars(result))
        self._counterpart: dict[int, int | None] = {}
        """For each settled row, its counterpart if it has one."""
        self._refused: set[tuple[int, int]] = set()
        self._released: set[int] = set()
        for ruling in rulings:
            first, last = ruling.rows[0], ruling.rows[-1]
            if ruling.undone:
                self._released.update(ruling.rows if ruling.decision != "reject" else ())
            elif ruling.decision == "reject":
                self._refused |= {(first, last), (last, first)}
            elif ruling.decision == "dangling":
                self._counterpart[first] = None
            elif result.stored(first).origin != SEED:
                self._counterpart |= {first: last, last: first}
        self._settled = np.array(sorted(self._counterpart), np.int32)
        named = {*self._counterpart, *self._released, *(row for row, _ in self._refused)}
        self._named = np.array(sorted(named), np.int32)
        self._standing: dict[Ranking, Standing] = {}

    def stored(self, row: int, ranking: Ranking = "final") -> Stored:
        before = super().stored(row, ranking)
        if row in self._counterpart:
            other = self._counterpart[row]
            if other is None:
                now = Stored(DANGLING, REVIEWED, 1, [], [], [], before.outcome)
            else:
                now = Stored(MATCHED, REVIEWED, 0, [other], [1], [], before.outcome)
        elif row in self._released and before.origin == REVIEWED:
            now = Stored(UNCERTAIN, PREDICTED, 0, [], [], [], before.outcome)
        else:
            now = self._without_ruled_out(row, ranking, before)
        if now.candidates == before.candidates and now.verdict == before.verdict:
            return now
        return now._replace(outcome=self._outcome(row, before, now))

    def revised(self, ranking: Ranking) -> Standing:
        if ranking not in self._standing:
            self._standing[ranking] = self._new_standing(ranking)
        return self._standing[ranking]

    def batches(self, ranking: Ranking = "final") -> Iterator[pa.RecordBatch]:
        first = 0
        for batch in super().batches(ranking):
            changed = np.flatnonzero(self._may_change(first, len(batch), ranking))
            if len(changed):
                answers = [self.answer(row, ranking) for row in (first + changed).tolist()]
                order = np.arange(len(batch))
                order[changed] = len(batch) + np.arange(len(changed))
                new = pa.RecordBatch.from_pylist(answers, ANSWER_SCHEMA)
                batch = pa.concat_batches([batch, new]).take(order)
            first += len(batch)
            yield batch

    def _is_open(self, row: int, candidate: int) -> bool:
        return candidate not in self._counterpart and (row, candidate) not in self._refused

    def _without_ruled_out(self, row: int, ranking: Ranking, before: Stored) -> Stored:
        kept = [i for i, other in enumerate(before.candidates) if self._is_open(row, other)]
        if len(kept) == len(before.candidates) and not before.rivals and ranking == "final":
            return before
        final = before if ranking == "final" else super().stored(row)
        unmatched = before.verdict == MATCHED and not self._is_open(row, final.candidates[0])
        return before._replace(
            verdict=UNCERTAIN if unmatched else before.verdict,
            candidates=[before.candidates[i] for i in kept],
            probabilities=[before.probabilities[i] for i in kept],
            rivals=[rival for rival in before.rivals if self._still_tie(row, rival)],
        )

    def _still_tie(self, one: int, other: int) -> bool:
        if one in self._counterpart or other in self._counterpart:
            return False
        (open_one, whole_one), (open_other, whole_other) = self._prizes(one), self._prizes(other)
        return (whole_one and whole_other) or bool(open_one & open_other)

    def _prizes(self, row: int) -> tuple[set[int], bool]:
        """The row's best candidates that are still open, and whether that is all of them."""
        stored = super().stored(row)
        chances = zip(stored.candidates, stored.probabilities, strict=True)
        best = [other for other, p in chances if p >= NEAR_BEST * stored.probabilities[0]]
        still = {other for other in best if self._is_open(row, other)}
        return still, len(still) == len(best)

    def _outcome(self, row: int, before: Stored, now: Stored) -> int:
        gold = self.gold_row(row)
        if before.outcome == UNJUDGED:
            return UNJUDGED
        if gold is None:
            return RIGHT if now.verdict == DANGLING else MISSED
        if gold not in now.candidates[:10]:
            return MISSED
        return RIGHT if now.candidates[0] == gold else TOP10

    def _new_standing(self, ranking: Ranking) -> Standing:
        touched = set(self._named.tolist())
        for row in self._counterpart:
            touched.update(self.followers(row, ranking), self.followers(row, "final"))
            if (gold := self.gold_row(row)) is not None:
                touched.add(gold)
        rows = np.array(sorted(touched), np.int32)
        now = [self.stored(row, ranking) for row in rows.tolist()]
        return Standing.of(
            rows,
            side=rows >= self.sources,
            verdict=[each.verdict for each in now],
            outcome=[each.outcome for each in now],
            probability=[next(iter(each.probabilities), 0) for each in now],
            dangling_probability=[each.dangling_probability for each in now],
        )

    def _may_change(self, first: int, count: int, ranking: Ranking) -> Flags:
        """For `count` rows of one side."""
        own, at = self._locate(first)
        answers, shift = self.alignment.side(SIDES[own]), 0 if own else self.sources
        changed = np.isin(np.arange(first, first + count), self._named)
        changed |= np.diff(answers.rival_start[at : at + count + 1]) > 0
        for candidates in (answers.candidates[each] for each in {ranking, "final"}):
            start = candidates.start[at : at + count + 1]
            changed[_listing(start, candidates.entity, self._settled - shift)] = True
        return changed


def _listing(start: Offsets, listed: Indices, wanted: Indices) -> Offsets:
    """The lists that hold any of `wanted`."""
    places = start[0] + np.flatnonzero(np.isin(listed[start[0] : start[-1]], wanted))
    lists: Offsets = start.searchsorted(places, "right") - 1
    return lists
