"""Reading single answers from a saved result, in a time that does not depend on its size."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
import pyarrow as pa

from kgalign.answer import DECIMALS, ORIGINS, SIDES, VERDICTS, Ranking, Side
from kgalign.errors import InputError
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.graph.links import Links
from kgalign.store.array_file import read_arrays, under
from kgalign.store.blobs import BlobStore
from kgalign.store.keys import attempt_folder
from kgalign.store.packing import unpack_alignment
from kgalign.store.results import ALIGNMENT_FILE, IDS_FILE
from kgalign.store.results.ids import id_hash, likely_rows
from kgalign.store.results.names import NameIndex
from kgalign.store.results.orders import Order

_SCALE = 10**DECIMALS


def open_ids(blobs: BlobStore, job: str, attempt: int) -> Sequence[int]:
    path = blobs.fetch(f"{attempt_folder(job, attempt)}/{IDS_FILE}")
    return cast(Sequence[int], read_arrays(path)["entries"].data)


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
        self.values = read_arrays(blobs.fetch(f"{attempt_folder(job, attempt)}/{ALIGNMENT_FILE}"))
        self.alignment = unpack_alignment(self.values)
        self._entries = open_ids(blobs, job, attempt)
        self._sources = self.alignment.source.graph.entities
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
        return SIDES[row >= self._sources]

    def find(self, entity: str, side: Side | None = None) -> list[int]:
        """The entity's row in each graph that has it."""
        rows = []
        for row in likely_rows(self._entries, id_hash(entity)):
            own, position = self._locate(row)
            if side in (None, SIDES[own]) and self._ids[own].take([position]) == [entity]:
                rows.append(row)
        return rows

    def answer(self, row: int, ranking: Ranking = "final", k: int | None = None) -> dict[str, Any]:
        """The members of an `Answer`, with the job and how the answer compares with gold."""
        own, at = self._locate(row)
        answers, ids, labels = self._sides[own], self._ids[1 - own], self._labels[1 - own]
        candidates = answers.candidates[ranking]
        first, last = candidates.start[at : at + 2].tolist()
        rows = slice(first, last if k is None else min(last, first + k))
        found, chances = candidates.entity[rows].tolist(), candidates.probability[rows].tolist()
        first, last = answers.rival_start[at : at + 2].tolist()
        entity, *rivals = self._ids[own].take([at, *answers.rival[first:last].tolist()])
        gold = self.values["counterpart"].item(row)
        return {
            "job": self.job,
            "side": SIDES[own],
            "entity": entity,
            "label": self._labels[own].take([at])[0],
            "verdict": VERDICTS[answers.verdict.item(at)],
            "origin": ORIGINS[answers.origin.item(at)],
            "dangling_probability": round(answers.dangling_probability.item(at), DECIMALS),
            "candidates": [
                {
                    "rank": rank,
                    "entity": id_,
                    "label": label,
                    "probability": round(p * _SCALE) / _SCALE,
                }
                for rank, (id_, label, p) in enumerate(
                    zip(ids.take(found), labels.take(found), chances, strict=True), 1
                )
            ],
            "rivals": rivals,
            "outcome": OUTCOMES[self.values[f"{ranking}.outcome"].item(row)],
            "gold": ids.take([gold])[0] if gold >= 0 else None,
        }

    def gold(self) -> Links | None:
        counterpart = self.values["counterpart"][: self._sources]
        linked = np.flatnonzero(counterpart >= 0)
        source, target = (side.graph.ids for side in self._sides)
        return Links(source.take(linked), target.take(counterpart[linked])) if len(linked) else None

    def _locate(self, row: int) -> tuple[int, int]:
        return (0, row) if row < self._sources else (1, row - self._sources)
