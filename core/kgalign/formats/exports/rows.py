"""Answers laid flat and filtered: a row per candidate, or one for an answer with none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.answer import DECIMALS
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.graph.text import flags
from kgalign.threads import streamed

Piece = TypeVar("Piece")


@dataclass(frozen=True, eq=False)
class Rows:
    answers: pa.RecordBatch
    answer: pa.Array
    """(rows,) positions in `answers`."""
    candidates: pa.StructArray
    """The candidates of all the answers, end to end."""
    candidate: pa.Array
    """(rows,) positions in `candidates`, or null."""
    rank: pa.Array
    """(rows,) or null."""

    def of_answer(self, name: str) -> pa.Array:
        return self.answers[name].take(self.answer)

    def of_candidate(self, name: str) -> pa.Array:
        return self.candidates.field(name).take(self.candidate)


def rounded(probability: pa.Array) -> pa.Array:
    """As float64, with the digits that an answer shows and no others."""
    scale = pa.scalar(10.0**DECIMALS)
    return pc.divide(pc.round(pc.multiply(probability.cast(pa.float64()), scale)), scale)


def flatten(answers: pa.RecordBatch, options: ExportOptions) -> Rows:
    candidates = answers["candidates"].flatten()
    counts = pc.list_value_length(answers["candidates"]).to_numpy()
    owner = np.repeat(np.arange(len(answers), dtype=np.int32), counts)
    wanted = np.ones(len(answers), np.bool_)
    for name, value in (("side", options.side), ("verdict", options.verdict)):
        if value:
            wanted &= flags(pc.equal(answers[name], value))
    keep, firsts = wanted[owner], np.cumsum(counts) - counts
    if options.verdict == "matched":  # The runners-up are not what the entity was matched to.
        keep &= np.arange(len(owner)) == firsts[owner]
    if floor := options.min_probability:
        keep &= rounded(candidates.field("probability")).to_numpy() >= floor
        wanted &= flags(pc.equal(answers["verdict"], "dangling"))
        wanted &= rounded(answers["dangling_probability"]).to_numpy() >= floor
    kept = np.flatnonzero(keep)
    wanted[owner[kept]] = False
    bare = np.flatnonzero(wanted)
    before = np.searchsorted(owner[kept], bare)
    answer, candidate = np.insert(owner[kept], before, bare), np.insert(kept, before, -1)
    rank = (candidate + 1 - firsts[answer]).astype(np.int32)
    none = candidate < 0
    return Rows(
        answers,
        pa.array(answer),
        candidates,
        pa.array(candidate, mask=none),
        pa.array(rank, mask=none),
    )


def rendered(
    input: ExportInput, options: ExportOptions, render: Callable[[Rows], Piece]
) -> Iterator[Piece]:
    """Each batch that has any rows, in order. Several are rendered at once."""

    def pieces(answers: pa.RecordBatch) -> list[Piece]:
        return [render(flat)] if len((flat := flatten(answers, options)).answer) else []

    return chain.from_iterable(streamed(pieces, input.batches()))


def rows(input: ExportInput, options: ExportOptions) -> Iterator[Rows]:
    return rendered(input, options, lambda flat: flat)


def matches(input: ExportInput, options: ExportOptions) -> Iterator[pa.RecordBatch]:
    """Each match once: source, source_label, target, target_label, probability, origin."""
    if options.verdict not in (None, "matched"):
        return
    side = options.side or "source"
    other = "target" if side == "source" else "source"
    likely = max(options.min_probability, 0.5 + 0.1**DECIMALS / 2)
    chosen = {"side": side, "verdict": "matched", "min_probability": likely}
    for flat in rows(input, options.model_copy(update=chosen)):
        yield pa.record_batch(
            {
                side: flat.of_answer("entity"),
                f"{side}_label": flat.of_answer("label"),
                other: flat.of_candidate("entity"),
                f"{other}_label": flat.of_candidate("label"),
                "probability": rounded(flat.of_candidate("probability")),
                "origin": flat.of_answer("origin"),
            }
        )
