"""Benchmarks in their published layouts, from a folder or a zip."""

from kgalign.evaluation.datasets.dataset import Dataset
from kgalign.evaluation.datasets.loading import dataset_splits, load_dataset

__all__ = ["Dataset", "dataset_splits", "load_dataset"]
