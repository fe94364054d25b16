"""One benchmark task, whatever its layout was."""

from dataclasses import dataclass

import pyarrow as pa

from kgalign.graph.graph import Graph
from kgalign.graph.links import Links


@dataclass(frozen=True, eq=False)
class DatasetLists:
    split: str
    """Which of the folder's splits this is."""
    seeds: Links
    """The training links."""
    validation: Links
    """Neither seeds nor gold, as in the papers. Add them to the seeds to train on them."""
    gold: Links
    """The test links."""
    dangling_source: pa.Array
    """(entities,) the test split's dangling entities."""
    dangling_target: pa.Array


@dataclass(frozen=True, eq=False)
class Dataset(DatasetLists):
    source: Graph
    target: Graph
