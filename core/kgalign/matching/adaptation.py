"""Adapting a shipped scorer to one job: choosing and labelling the pairs that it learns from."""

from dataclasses import replace
from typing import Any

import numpy as np

from kgalign.arrays import thinned
from kgalign.matching.job_model import fit_job_model
from kgalign.matching.regression import Labels
from kgalign.matching.scorer import Scorer
from kgalign.matching.scoring import pair_features
from kgalign.packed import pair_keys, unpaired
from kgalign.signals.features import Features
from kgalign.signals.registry import AllEvidence
from kgalign.signals.signal import Likely, Sample
from kgalign.task import Pairs, Reviewed

MOST_MATCHES = 3000
"""The most likely pairs that the job's model is fitted to. They stand for the others."""


def adapted(
    scorer: Scorer, evidence: AllEvidence, rivals: Sample, likely: Likely, reviewed: Reviewed | None
) -> Scorer:
    """Refit the job's model to the likely pairs and the decisions, against a sample of `rivals`."""
    if not (parts := [part for part in evidence.parts if part.adaptive()]):
        return scorer
    keys = pair_keys(likely.source, likely.target)
    rows = thinned(np.arange(len(keys)), MOST_MATCHES)
    unlikely = ~np.isin(rivals.pairs.keys(), keys)
    groups: list[tuple[Any, Any, Any]] = [
        (keys[rows], likely.belief[rows], len(keys) / max(len(rows), 1)),
        (rivals.pairs.keys()[unlikely], np.float32(0), rivals.weight[unlikely]),
    ]
    if reviewed:
        groups.append((pair_keys(*reviewed.accepted.T), np.float32(1), 1))
        groups.append((pair_keys(*reviewed.rejected.T), np.float32(0), 1))
    keys, chance, weight = map(
        np.concatenate, zip(*(np.broadcast_arrays(*g) for g in groups), strict=True)
    )
    order = np.argsort(keys, kind="stable")
    names = tuple(name for part in parts for name in part.adaptive())
    features = Features(names, pair_features(parts, Pairs(*unpaired(keys[order]))).select(names))
    labels = Labels(chance[order], weight[order].astype(np.float32))
    return replace(scorer, job_model=fit_job_model(features, labels, scorer.job_model))
