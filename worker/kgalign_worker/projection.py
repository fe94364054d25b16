"""A picture of a neural job's embeddings: t-SNE of a sample, with each entity's counterpart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment
from kgalign.answer import VERDICTS
from kgalign.arrays import Floats, Indices, Offsets, thinned
from kgalign.evaluation.metrics import Measurement
from kgalign.graph.graph import Graph

SAMPLE = 500
"""Source entities, which bring as many of the target's."""
LEAST_SEEDS = 50
FEWEST_POINTS = 4
POINT = np.dtype([("row", np.int32), ("partner", np.int32), ("x", np.float32), ("y", np.float32)])
"""`row` counts the source's entities and then the target's. `partner` is a point, or -1."""


def project(alignment: Alignment, measurement: Measurement) -> dict[str, NDArray[Any]]:
    """The artifact `projection`, or nothing for a job without embeddings."""
    arrays = alignment.beliefs.arrays
    if not {"source_embeddings", "target_embeddings"} <= arrays.keys():
        return {}
    source, target, partner = _sample(alignment, measurement)
    vectors = np.vstack([arrays["source_embeddings"][source], arrays["target_embeddings"][target]])
    if len(vectors) < FEWEST_POINTS or not np.isfinite(vectors).all():
        return {}
    points = np.empty(len(vectors), POINT)
    points["row"] = np.append(source, target + alignment.source.graph.entities)
    points["partner"] = partner
    points["x"], points["y"] = _flatten(vectors, alignment.settings.random_seed).T
    return {"projection": points}


def _sample(alignment: Alignment, measurement: Measurement) -> tuple[Indices, Indices, Indices]:
    """Source entities, target entities, and the partner of each among them all."""
    answers, seeds = alignment.source, alignment.task.seeds
    source = np.union1d(_drawn(answers.graph, SAMPLE), thinned(seeds[:, 0], LEAST_SEEDS))
    counterpart, candidates = measurement.counterpart["source"][source], answers.candidates["final"]
    matched = (counterpart < 0) & (answers.verdict[source] == VERDICTS.index("matched"))
    counterpart[matched] = candidates.entity[candidates.start[source[matched]]]
    paired = np.flatnonzero(counterpart >= 0)
    others = _drawn(alignment.target.graph, len(source) - len(paired))
    target = np.union1d(counterpart[paired], others)
    partner = np.full(len(source) + len(target), -1, np.int32)
    partner[paired] = len(source) + target.searchsorted(counterpart[paired])
    partner[partner[paired]] = paired
    return source, target, partner


def _drawn(graph: Graph, count: int) -> Offsets:
    return np.argsort(graph.fingerprints[: graph.entities])[:count]


def _flatten(vectors: Floats, random_seed: int) -> Floats:
    from sklearn.manifold import TSNE

    # Starting from principal components would divide by zero if the embeddings had collapsed.
    tsne = TSNE(
        perplexity=min(20, (len(vectors) - 1) / 3),
        metric="cosine",
        init="random",
        max_iter=400,
        angle=0.7,
        random_state=random_seed,
    )
    flat: Floats = tsne.fit_transform(vectors.astype(np.float32))
    return flat
