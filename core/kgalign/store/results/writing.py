"""Saving an alignment with the indexes that its look-ups and lists need."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.alignment import Alignment, Answers
from kgalign.answer import SIDES, Ranking, Side
from kgalign.arrays import Floats, Indices, Offsets
from kgalign.evaluation.metrics import Measurement
from kgalign.graph.adjacency import adjacency
from kgalign.store.array_file import nested, write_arrays
from kgalign.store.blobs import BlobStore
from kgalign.store.packing import pack_alignment
from kgalign.store.results import ALIGNMENT_FILE, IDS_FILE
from kgalign.store.results.evidence_cache import write_evidence
from kgalign.store.results.ids import index_ids
from kgalign.store.results.names import NameIndex, names_of
from kgalign.store.results.orders import Order, Standing


def write_result(
    blobs: BlobStore, folder: str, alignment: Alignment, measurement: Measurement
) -> None:
    sides = (alignment.source, alignment.target)
    ids = pa.concat_arrays([side.graph.ids[: side.graph.entities] for side in sides])
    names = NameIndex.of(pa.concat_arrays([names_of(side.graph) for side in sides]))
    values = pack_alignment(alignment) | nested("names", vars(names))
    values["counterpart"] = _rows(measurement.counterpart)
    shared_orders = {"label": pc.sort_indices(names.names).to_numpy()}
    for ranking in alignment.rankings:
        probability, first = (
            np.concatenate(both) for both in zip(*_firsts(alignment, ranking), strict=True)
        )
        standing = Standing.of(
            np.arange(len(ids), dtype=np.int32),
            side=np.repeat([0, 1], [side.graph.entities for side in sides]),
            verdict=np.concatenate([side.verdict for side in sides]),
            outcome=_rows(measurement.outcome[ranking]),
            probability=probability,
            dangling_probability=np.concatenate([side.dangling_probability for side in sides]),
        )
        if "dangling_probability" not in shared_orders:
            shared_orders["dangling_probability"] = standing.ascending("dangling_probability")
        own_orders = {name: standing.ascending(name) for name in ("probability", "outcome")}
        for name, rows in (shared_orders | own_orders).items():
            values |= nested(f"{ranking}.by_{name}", vars(Order.of(rows, standing.cell)))
        listing = np.flatnonzero(first >= 0)
        arrays = {"cell": standing.cell, "outcome": standing.outcome, "probability": probability}
        values |= nested(ranking, arrays | {"followers": np.sort(first[listing] << 32 | listing)})
    for name, side in zip(SIDES, sides, strict=True):
        values[f"{name}.to_review"] = _to_review(side)
        values |= nested(f"{name}.edges", adjacency(side.graph.triples, side.graph.nodes)._asdict())
    write_evidence(blobs, folder, alignment.beliefs.evidence)
    # The ids are apart so that a search through many jobs need not fetch their results.
    for name, contents in ((ALIGNMENT_FILE, values), (IDS_FILE, {"entries": index_ids(ids)})):
        write_arrays(blobs.new(f"{folder}/{name}"), contents)
        blobs.save(f"{folder}/{name}")


def _rows(by_side: Mapping[Side, Any]) -> Any:
    return np.concatenate([by_side[side] for side in SIDES])


def _firsts(alignment: Alignment, ranking: Ranking) -> Iterator[tuple[Floats, Offsets]]:
    """For each side, every entity's first candidate: its probability and its row, or 0 and -1."""
    for side, shift in zip(SIDES, (alignment.source.graph.entities, 0), strict=True):
        entity, probability = alignment.side(side).candidates[ranking].at_place(0)
        yield probability, np.where(entity < 0, -1, entity.astype(np.int64) + shift)


def _to_review(answers: Answers) -> Indices:
    worthwhile = np.flatnonzero(answers.review_worth > 0).astype(np.int32)
    return worthwhile[np.argsort(-answers.review_worth[worthwhile], kind="stable")]
