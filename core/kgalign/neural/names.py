"""Starting vectors from the entities' names, by a sentence encoder."""

import os

import numpy as np
import torch
from torch import Tensor

from kgalign.arrays import Floats
from kgalign.errors import InputError
from kgalign.neural.devices import choose_device
from kgalign.neural.settings import NeuralSettings
from kgalign.task import Task

ENCODERS = {"default": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
FITTING_SAMPLE = 50_000
SPREAD = 0.3
"""Of each number of a name's vector: large enough to outlast training."""


def encoders() -> dict[str, str]:
    """Jobs choose by alias, so only the operator decides what is downloaded and run."""
    listed = os.environ.get("KGALIGN_NAME_ENCODERS", "").split(",")
    entries = (entry.partition("=") for entry in listed if "=" in entry)
    return ENCODERS | {alias.strip(): model.strip() for alias, _, model in entries}


def encode(names: list[str], alias: str, device: str) -> Floats:
    known = encoders()
    if alias not in known:
        cause = f"name_encoder: choose from {', '.join(known)}."
        raise InputError(cause, part="config")
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        cause = "Encoding names needs kgalign's `names` extra."
        raise InputError(cause, part="config") from None
    disable_progress_bar()  # It would break into a job's log and the command's own bar.
    try:
        model = SentenceTransformer(known[alias], device=choose_device(device).type)
    except OSError as error:
        cause = f"The name encoder cannot be loaded ({error}). name_meanings=never does without."
        raise InputError(cause, part="config") from error
    vectors = model.encode(
        names, batch_size=256, normalize_embeddings=True, show_progress_bar=False
    )
    return np.asarray(vectors, np.float32)


def start_from_names(vectors: Tensor, task: Task, settings: NeuralSettings) -> None:
    """Overwrite the rows of named nodes with the principal components of their names' vectors."""
    labels = [side.labels.to_pylist() for side in (task.source, task.target)]
    if not all(any(side) for side in labels):
        cause = "initialisation=names needs labels in both graphs, and one has none."
        raise InputError(cause, part="config")
    named = {node: label for node, label in enumerate(labels[0] + labels[1]) if label}
    row = {name: i for i, name in enumerate(sorted(set(named.values())))}
    encoded = torch.from_numpy(encode(list(row), settings.name_encoder, settings.device))
    encoded -= encoded.mean(dim=0)
    sample = encoded[:: -(-len(encoded) // FITTING_SAMPLE)]
    axes = torch.linalg.eigh(sample.T @ sample).eigenvectors[:, -vectors.shape[1] :]
    reduced = torch.nn.functional.normalize(encoded @ axes) * SPREAD * axes.shape[1] ** 0.5
    vectors[list(named), : axes.shape[1]] = reduced[[row[name] for name in named.values()]]
