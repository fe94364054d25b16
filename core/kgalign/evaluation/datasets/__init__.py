"""Benchmarks in their published layouts, from a folder or a zip."""

from kgalign.evaluation.datasets.dataset import Dataset
from kgalign.evaluation.datasets.loading import (
    chosen_split,
    dataset_files,
    dataset_splits,
    load_dataset,
    load_dataset_graph,
    load_dataset_lists,
)

__all__ = [
    "Dataset",
    "chosen_split",
    "dataset_files",
    "dataset_splits",
    "load_dataset",
    "load_dataset_graph",
    "load_dataset_lists",
]
