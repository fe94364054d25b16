"""Reading single answers from a saved result, in a time that does not depend on its size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa

from kgalign.alignment import Alignment
from kgalign.answer import DECIMALS, ORIGINS, SIDES, VERDICTS, Ranking, Side
from kgalign.arrays import Indices
from kgalign.errors import InputError
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.graph.links import Links
from kgalign.store.array_file import read_arrays, read_versioned, under
from kgalign.store.blobs import BlobStore
from kgalign.store.keys import attempt_folder
from kgalign.store.packing import unpack_alignment
from kgalign.store.problems import ProblemError
from kgalign.store.results import ALIGNMENT_FILE, IDS_FILE
from kgalign.store.results.evidence_cache import read_evidence
from kgalign.store.results.ids import id_hash, likely_rows
from kgalign.store.results.names import NameIndex
from kgalign.store.results.orders import Order, Standing
from kgalign.store.results.upgrading import upgraded

_SCALE = 10**DECIMALS


def open_ids(blobs: BlobStore, job: str, attempt: int) -> Sequence[int]:
    path = blobs.fetch(f"{attempt_folder(job, attempt)}/{IDS_FILE}")
    return cast(Sequence[int], read_arrays(path)["entries"].data)


def _with_evidence(alignment: Alignment, blobs: BlobStore, folder: str) -> Alignment:
    beliefs = replace(alignment.beliefs, evidence=read_evidence(blobs, folder))
    return replace(alignment, beliefs=beliefs)


class Stored(NamedTuple):
    """An answer in numbers. Entities are rows."""

    verdict: int
    origin: int
    dangling_probability: float
    candidates: list[int]
    probabilities: list[float]
    rivals: list[int]
    outcome: int


class _Texts:
    """Single strings of an Arrow array, several times quicker than through its scalars."""

    def __init__(self, array: pa.Array) -> None:
        _, ends, data = array.buffers()
        self._array, self._data = array, memoryview(data or b"")
        self._ends = np.frombuffer(ends, np.int64)[array.offset :].data
        self._null = None if array.null_count < len(array) else True

    def take(self, positions: list[int]) -> list[str | None]:
        if self._null:
            return [None] * len(positions)
        data, ends = self._data, self._ends
        return [
            str(data[ends[i] : ends[i + 1]], "utf-8") or self._array[i].as_py() for i in positions
        ]


class Result:
    def __init__(self, blobs: BlobStore, job: str, attempt: int) -> None:
        self.job = job
        folder = attempt_folder(job, attempt)
        self.values = upgraded(*read_versioned(blobs.fetch(f"{folder}/{ALIGNMENT_FILE}")))
        self.alignment = unpack_alignment(self.values)
        self.with_evidence = cache(partial(_with_evidence, self.alignment, blobs, folder))
        """Gives the alignment with its cached evidence, which only explanations need."""
        self._entries = open_ids(blobs, job, attempt)
        self.sources = self.alignment.source.graph.entities
        self._sides = [self.alignment.side(side) for side in SIDES]
        self._ids = [_Texts(side.graph.ids) for side in self._sides]
        self._labels = [_Texts(side.graph.labels) for side in self._sides]
        self._orders: dict[str, Order] = {}

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(**under("names", self.values))

    def order(self, ranking: Ranking, name: str) -> Order:
        key = f"{ranking}.by_{name}"
        if key not in self._orders:
            self._orders[key] = Order(**under(key, self.values))
        return self._orders[key]

    def check_ranking(self, ranking: Ranking) -> None:
        if ranking not in self.alignment.source.candidates:
            method = self.alignment.summary.method
            raise InputError(f"The {method} method has no {ranking!r} ranking.", part="ranking")

    def side(self, row: int) -> Side:
        return SIDES[row >= self.sources]

    def find(self, entity: str, side: Side | None = None) -> list[int]:
        """The entity's row in each graph that has it."""
        rows = []
        for row in likely_rows(self._entries, id_hash(entity)):
            own, position = self._locate(row)
            if side in (None, SIDES[own]) and self._ids[own].take([position]) == [entity]:
                rows.append(row)
        return rows

    def row_of(self, entity: str, side: Side) -> int:
        for row in self.find(entity, side):
            return row
        raise ProblemError(404, f"The job has no {side} entity {entity!r}.", part=side)

    def stored(self, row: int, ranking: Ranking = "final") -> Stored:
        own, at = self._locate(row)
        answers = self._sides[own]
        candidates = answers.candidates[ranking]
        rows = slice(*candidates.start[at : at + 2].tolist())
        found, shift = candidates.entity[rows].tolist(), row - at
        rivals = answers.rival[slice(*answers.rival_start[at : at + 2].tolist())].tolist()
        return Stored(
            answers.verdict.item(at),
            answers.origin.item(at),
            answers.dangling_probability.item(at),
            found if own else [other + self.sources for other in found],
            candidates.probability[rows].tolist(),
            [rival + shift for rival in rivals],
            self.values[f"{ranking}.outcome"].item(row),
        )

    def answer(self, row: int, ranking: Ranking = "final", k: int | None = None) -> dict[str, Any]:
        """The members of an `Answer`, with the job and how the answer compares with gold."""
        own, at = self._locate(row)
        stored, ids, labels = self.stored(row, ranking), self._ids[1 - own], self._labels[1 - own]
        found = [other if own else other - self.sources for other in stored.candidates[:k]]
        entity, *rivals = self._ids[own].take([at, *(rival - row + at for rival in stored.rivals)])
        gold = self.values["counterpart"].item(row)
        return {
            "job": self.job,
            "side": SIDES[own],
            "entity": entity,
            "label": self._labels[own].take([at])[0],
            "verdict": VERDICTS[stored.verdict],
            "origin": ORIGINS[stored.origin],
            "dangling_probability": round(stored.dangling_probability * _SCALE) / _SCALE,
            "candidates": [
                {
                    "rank": rank,
                    "entity": id_,
                    "label": label,
                    "probability": round(p * _SCALE) / _SCALE,
                }
                for rank, (id_, label, p) in enumerate(
                    zip(ids.take(found), labels.take(found), stored.probabilities, strict=False), 1
                )
            ],
            "rivals": rivals,
            "outcome": OUTCOMES[stored.outcome],
            "gold": ids.take([gold])[0] if gold >= 0 else None,
        }

    def batches(self, ranking: Ranking = "final") -> Iterator[pa.RecordBatch]:
        """All answers, in the order of their rows."""
        return self.alignment.batches(ranking)

    def standing(self, rows: Indices, ranking: Ranking) -> Standing:
        """As the job left it."""
        dangling, source = np.empty(len(rows), np.float32), rows < self.sources
        dangling[source] = self.alignment.source.dangling_probability[rows[source]]
        dangling[~source] = self.alignment.target.dangling_probability[rows[~source] - self.sources]
        stored = (self.values[f"{ranking}.{name}"] for name in ("cell", "outcome", "probability"))
        cell, outcome, probability = (values[rows] for values in stored)
        return Standing(rows, cell, outcome, probability, dangling)

    def revised(self, ranking: Ranking) -> Standing:
        """The rows that decisions may have moved, in ascending order, as they stand now."""
        return self.standing(np.empty(0, np.int32), ranking)

    def followers(self, row: int, ranking: Ranking) -> list[int]:
        """The rows that the job gave this one as their first candidate."""
        return likely_rows(self.values[f"{ranking}.followers"].data, row)

    def gold_row(self, row: int) -> int | None:
        gold: int = self.values["counterpart"].item(row)
        return None if gold < 0 else gold + (self.sources if row < self.sources else 0)

    def gold(self) -> Links | None:
        counterpart = self.values["counterpart"][: self.sources]
        linked = np.flatnonzero(counterpart >= 0)
        source, target = (side.graph.ids for side in self._sides)
        return Links(source.take(linked), target.take(counterpart[linked])) if len(linked) else None

    def _locate(self, row: int) -> tuple[int, int]:
        return (0, row) if row < self.sources else (1, row - self.sources)
