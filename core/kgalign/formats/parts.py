"""The parts of a job besides its graphs, read alike for the command line and for a worker."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from kgalign.config import LIST_PARTS, Config
from kgalign.formats.reading import read_ids, read_links
from kgalign.graph.links import Links


@dataclass(frozen=True, eq=False)
class Lists:
    seeds: Links | None = None
    gold: Links | None = None
    dangling_source: pa.Array | None = None
    dangling_target: pa.Array | None = None

    @property
    def truth(self) -> tuple[Links | None, pa.Array | None, pa.Array | None]:
        return self.gold, self.dangling_source, self.dangling_target


def read_lists(paths: Mapping[str, Path], config: Config) -> Lists:
    """A `dataset` supplies the lists that have no file of their own."""
    read = {}
    if "dataset" in paths:
        from kgalign.evaluation.datasets import load_dataset_lists

        lists = load_dataset_lists(paths["dataset"], config.dataset.split)
        read = {part: getattr(lists, part) for part in LIST_PARTS}
    for part in LIST_PARTS:
        if part in paths:
            reader = read_ids if part.startswith("dangling") else read_links
            read[part] = reader(paths[part], part, **dict(config.reading(part)))
    return Lists(**read)
