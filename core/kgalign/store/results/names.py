"""Finding rows by part of their names, through an index of every run of three bytes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.alignment import BATCH
from kgalign.arrays import Flags, Indices, Offsets
from kgalign.graph.graph import Graph
from kgalign.packed import distinct, run_starts, unpaired


def names_of(graph: Graph) -> pa.Array:
    """(entities,) the label, or else the id without the namespace that all ids share."""
    ids = graph.ids[: graph.entities]
    first, last = (id_ or "" for id_ in pc.min_max(ids).as_py().values())
    ends = [end for end, c in enumerate(first, 1) if c in "/#" and last.startswith(first[:end])]
    if ends:
        ids = pc.utf8_slice_codeunits(ids, ends[-1])
    return pc.coalesce(graph.labels[: graph.entities], ids)


def fold(texts: pa.Array) -> pa.Array:
    """Without case, accents and underscores, which people leave out when they search."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKD"), "[\u0300-\u036f]", "")
    return pc.replace_substring(pc.utf8_lower(texts), "_", " ")


def fold_one(text: str) -> str:
    return str(fold(pa.array([text], pa.large_string()))[0].as_py())


@dataclass(frozen=True, eq=False)
class NameIndex:
    names: pa.Array
    """(rows,) folded."""
    grams: Indices
    """(grams,) sorted. Names are padded with zeros, so that every byte begins a gram."""
    start: Offsets
    """(grams + 1,)"""
    rows: Indices
    """Gram i is in rows[start[i]:start[i + 1]], which are sorted and distinct."""

    @classmethod
    def of(cls, names: pa.Array) -> "NameIndex":
        names = fold(names)
        entries = np.empty(pc.sum(pc.binary_length(names), min_count=0).as_py(), np.int64)
        filled = 0
        for first in range(0, len(names), BATCH):
            batch = _entries(names[first : first + BATCH], first)
            entries[filled : filled + len(batch)] = batch
            filled += len(batch)
        entries = entries[:filled]
        entries.sort()
        gram, rows = unpaired(entries)
        start = run_starts(gram).astype(np.int64)
        return cls(names, gram[start], np.append(start, filled), rows)

    def likely(self, text: str) -> Indices:
        """Rows, perhaps repeated, among which are all that hold the folded text. Not a copy."""
        data = text.encode()
        grams = [data[at : at + 3] for at in range(max(len(data) - 2, 1))]
        low = [int.from_bytes(gram.ljust(3, b"\0")) for gram in grams]
        high = [int.from_bytes(gram.ljust(3, b"\xff")) + 1 for gram in grams]
        first, last = self.start[self.grams.searchsorted(np.array([low, high], np.int32))]
        rarest = np.argmin(last - first)
        return self.rows[first[rarest] : last[rarest]]

    def hold(self, rows: Indices, text: str) -> Flags:
        found: Flags = pc.match_substring(self.names.take(rows), text).to_numpy(False)
        return found


def _entries(names: pa.Array, first: int) -> Offsets:
    """Distinct entries, each a gram in the high half and a row in the low half."""
    padding, nothing = (pa.scalar(text, names.type) for text in ("\0\0", ""))
    padded = pc.binary_join_element_wise(names, padding, nothing)
    ends = np.frombuffer(padded.buffers()[1], np.int64, len(names) + 1)
    data = np.frombuffer(padded.buffers()[2], np.uint8, ends[-1]).astype(np.int64)
    rows = np.repeat(np.arange(first, first + len(names)), np.diff(ends))
    entries = data[:-2] << 48 | data[1:-1] << 40 | data[2:] << 32 | rows[:-2]
    return distinct(entries[rows[:-2] == rows[2:]])
