"""The result of aligning two graphs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from kgalign.answer import (
    ANSWER_SCHEMA,
    CANDIDATE_TYPE,
    DECIMALS,
    ORIGINS,
    SIDES,
    VERDICTS,
    Answer,
    Ranking,
    Side,
)
from kgalign.arrays import Codes, Floats, Indices, Offsets
from kgalign.errors import InputError
from kgalign.explanation import Explanation
from kgalign.graph.graph import Graph
from kgalign.settings import Settings, checked
from kgalign.summary import Summary
from kgalign.task import Beliefs, Task
from kgalign.threads import in_parallel

BATCH = 4096
_TEXT_FIELDS = ("side", "entity", "label", "verdict", "origin")


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each entity's candidates, best first: entity i has rows start[i] to start[i + 1]."""

    start: Offsets
    """(entities + 1,)"""
    entity: Indices
    """(rows,) entities of the other graph."""
    probability: Floats
    """(rows,)"""

    def at_place(self, place: int) -> tuple[Indices, Floats]:
        """(entities,) each one's candidate at a place from 0, and its probability; or -1 and 0."""
        having = np.diff(self.start) > place
        rows = self.start[:-1][having] + place
        entity, probability = np.full(len(having), -1, np.int32), np.zeros(len(having), np.float32)
        entity[having], probability[having] = self.entity[rows], self.probability[rows]
        return entity, probability


@dataclass(frozen=True, eq=False)
class Answers:
    """One side's answers, in the order of the graph's entities."""

    graph: Graph
    verdict: Codes
    """(entities,) positions in VERDICTS."""
    origin: Codes
    """(entities,) positions in ORIGINS."""
    dangling_probability: Floats
    """(entities,)"""
    candidates: Mapping[Ranking, Candidates]
    """The `top_k` best under each ranking. Verdicts always follow `final`."""
    rival_start: Offsets
    """(entities + 1,)"""
    rival: Indices
    """(rows,) entities of this same graph."""
    review_worth: Floats
    """(entities,) how much a decision on the first candidate is likely to settle."""

    @cached_property
    def position(self) -> dict[str, int]:
        ids = self.graph.ids[: self.graph.entities].to_numpy(zero_copy_only=False)
        return dict(zip(ids, range(len(ids)), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """An answer for every entity of both graphs: `alignment[id]`, or all by iterating."""

    source: Answers
    target: Answers
    settings: Settings
    summary: Summary
    warnings: list[str]
    task: Task
    beliefs: Beliefs

    @property
    def rankings(self) -> list[Ranking]:
        return list(self.source.candidates)

    def side(self, side: Side) -> Answers:
        return self.source if side == "source" else self.target

    def answer(self, entity: str, side: Side | None = None, ranking: Ranking = "final") -> Answer:
        """`side` is needed only for an id that both graphs use."""
        found = [s for s in SIDES if side in (s, None) and entity in self.side(s).position]
        if not found:
            raise KeyError(entity)
        if len(found) > 1:
            raise InputError(f"Both graphs have {entity!r}. Use answer({entity!r}, side=...).")
        return self.answer_at(found[0], self.side(found[0]).position[entity], ranking)

    def answer_at(self, side: Side, position: int, ranking: Ranking = "final") -> Answer:
        return next(_answers(self._batch(ranking, side, position, position + 1)))

    def explain(self, source: str, target: str) -> Explanation:
        """The evidence for and against any pair of entities."""
        from kgalign.explaining.explain import explain

        return explain(self, self.source.position[source], self.target.position[target])

    def worth_reviewing(self, count: int = 100) -> list[Answer]:
        """The source's answers on whose first candidate a decision would help most."""
        worth = self.source.review_worth
        best = np.argsort(-worth, kind="stable")[:count]
        return [self.answer_at("source", entity) for entity in best[worth[best] > 0]]

    def to_arrow(self, ranking: Ranking = "final") -> pa.Table:
        """A row for each entity. `.to_pandas()` or `polars.from_arrow` makes it a data frame."""
        batches = in_parallel(lambda span: self._batch(ranking, *span), self._spans(4 * BATCH))
        return pa.Table.from_batches(batches, ANSWER_SCHEMA)

    def export(self, format: str = "candidates", **options: Any) -> Iterator[bytes]:
        """A file's contents, in pieces. `options` are those of ExportOptions, such as `side`."""
        from kgalign.formats.exports import ExportInput, ExportOptions, export

        answers = ExportInput(self.batches, lambda: (self.source.graph, self.target.graph))
        return export(format, answers, checked(ExportOptions, options))

    def batches(self, ranking: Ranking = "final") -> Iterator[pa.RecordBatch]:
        """All answers in ANSWER_SCHEMA, the source's first."""
        return (self._batch(ranking, *span) for span in self._spans(BATCH))

    def __getitem__(self, entity: str) -> Answer:
        return self.answer(entity)

    def __contains__(self, entity: object) -> bool:
        return any(entity in self.side(side).position for side in SIDES)

    def __iter__(self) -> Iterator[Answer]:
        for batch in self.batches():
            yield from _answers(batch)

    def __repr__(self) -> str:
        return f"<Alignment by {self.summary.method}: {self.summary.source.matched:,} matches>"

    def _spans(self, size: int) -> Iterator[tuple[Side, int, int]]:
        for side in SIDES:
            entities = self.side(side).graph.entities
            for first in range(0, entities, size):
                yield side, first, min(first + size, entities)

    def _batch(self, ranking: Ranking, side: Side, first: int, last: int) -> pa.RecordBatch:
        own = self.side(side)
        other = (self.target if side == "source" else self.source).graph
        if ranking not in own.candidates:
            raise InputError(f"The {self.summary.method} method has no {ranking!r} ranking.")
        candidates = own.candidates[ranking]
        start, rival_start = candidates.start[first : last + 1], own.rival_start[first : last + 1]
        rows = slice(start[0], start[-1])
        entity = pa.array(candidates.entity[rows])
        flat = pa.StructArray.from_arrays(
            [other.ids.take(entity), other.labels.take(entity), candidates.probability[rows]],
            fields=list(CANDIDATE_TYPE),
        )
        rivals = own.graph.ids.take(own.rival[rival_start[0] : rival_start[-1]])
        columns = [
            pa.array([side], pa.large_string()).take(np.zeros(last - first, np.uint8)),
            own.graph.ids[first:last],
            own.graph.labels[first:last],
            pa.array(VERDICTS, pa.large_string()).take(own.verdict[first:last]),
            pa.array(ORIGINS, pa.large_string()).take(own.origin[first:last]),
            own.dangling_probability[first:last],
            pa.LargeListArray.from_arrays(start - start[0], flat),
            pa.LargeListArray.from_arrays(rival_start - rival_start[0], rivals),
        ]
        return pa.record_batch(columns, schema=ANSWER_SCHEMA)


def _answers(batch: pa.RecordBatch) -> Iterator[Answer]:
    """Converted a column at a time, which is several times quicker than Arrow's own rows.

    Each answer is built only when asked for, or the garbage collector would scan them all often.
    """

    def shown(probability: pa.Array) -> list[float]:
        values: list[float] = probability.to_numpy().astype(np.float64).round(DECIMALS).tolist()
        return values

    def runs(column: pa.Array) -> Iterator[tuple[int, int]]:
        return pairwise((column.offsets.to_numpy() - column.offsets[0].as_py()).tolist())

    entity, label, probability = batch["candidates"].flatten().flatten()
    entities, labels, chances = _texts(entity), _texts(label), shown(probability)
    columns: dict[str, Iterable[Any]] = {name: _texts(batch[name]) for name in _TEXT_FIELDS}
    columns["dangling_probability"] = shown(batch["dangling_probability"])
    columns["candidates"] = (
        [
            {"rank": rank, "entity": entities[i], "label": labels[i], "probability": chances[i]}
            for rank, i in enumerate(range(*run), 1)
        ]
        for run in runs(batch["candidates"])
    )
    rivals = _texts(batch["rivals"].flatten())
    columns["rivals"] = (rivals[first:last] for first, last in runs(batch["rivals"]))
    return (
        Answer(**dict(zip(columns, row, strict=True)))
        for row in zip(*columns.values(), strict=True)
    )


def _texts(column: pa.Array) -> list[str | None]:
    return list(column.to_numpy(zero_copy_only=False))
