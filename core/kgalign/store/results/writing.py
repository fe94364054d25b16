"""Saving an alignment with the indexes that its look-ups and lists need."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.alignment import Alignment, Candidates
from kgalign.answer import SIDES, Side
from kgalign.arrays import Codes, Floats, Indices
from kgalign.evaluation.metrics import Measurement
from kgalign.store.array_file import nested, write_arrays
from kgalign.store.blobs import BlobStore
from kgalign.store.packing import pack_alignment
from kgalign.store.results import ALIGNMENT_FILE, IDS_FILE
from kgalign.store.results.ids import index_ids
from kgalign.store.results.names import NameIndex, names_of
from kgalign.store.results.orders import CELLS, Order, ascending


def write_result(
    blobs: BlobStore, folder: str, alignment: Alignment, measurement: Measurement
) -> None:
    sides = (alignment.source, alignment.target)
    ids = pa.concat_arrays([side.graph.ids[: side.graph.entities] for side in sides])
    names = NameIndex.of(pa.concat_arrays([names_of(side.graph) for side in sides]))
    values = pack_alignment(alignment) | nested("names", vars(names))
    values["counterpart"] = _rows(measurement.counterpart)
    shared_orders = {
        "dangling_probability": ascending(np.concatenate([s.dangling_probability for s in sides])),
        "label": pc.sort_indices(names.names).to_numpy(),
    }
    side = np.repeat([0, 1], [side.graph.entities for side in sides])
    verdict = np.concatenate([side.verdict for side in sides])
    for ranking in alignment.rankings:
        outcome = _rows(measurement.outcome[ranking])
        cell = np.ravel_multi_index((side, verdict, outcome), CELLS).astype(np.uint8)
        probability = np.concatenate([_first_probability(s.candidates[ranking]) for s in sides])
        values |= nested(ranking, {"cell": cell, "outcome": outcome, "probability": probability})
        for name, rows in (shared_orders | _own_orders(probability, outcome)).items():
            values |= nested(f"{ranking}.by_{name}", vars(Order.of(rows, cell)))
    # The ids are apart so that a search through many jobs need not fetch their results.
    for name, contents in ((ALIGNMENT_FILE, values), (IDS_FILE, {"entries": index_ids(ids)})):
        write_arrays(blobs.new(f"{folder}/{name}"), contents)
        blobs.save(f"{folder}/{name}")


def _own_orders(probability: Floats, outcome: Codes) -> dict[str, Indices]:
    rows = ascending(probability)
    # Outcomes are numbered from unjudged to missed, so the reverse has confident errors first.
    return {"probability": rows, "outcome": rows[np.argsort(outcome[rows], kind="stable")][::-1]}


def _rows(by_side: Mapping[Side, Any]) -> Any:
    return np.concatenate([by_side[side] for side in SIDES])


def _first_probability(candidates: Candidates) -> Floats:
    probability = np.zeros(len(candidates.start) - 1, np.float32)
    has_one = np.diff(candidates.start) > 0
    probability[has_one] = candidates.probability[candidates.start[:-1][has_one]]
    return probability
