"""Adapting a shipped scorer to one job: choosing and labelling the pairs that it learns from."""

from dataclasses import replace
from typing import Any

import numpy as np

from kgalign.arrays import thinned
from kgalign.matching.job_model import fit_job_model, is_lookalike
from kgalign.matching.regression import Labels
from kgalign.matching.scorer import STRUCTURE, Scorer
from kgalign.matching.scoring import pair_features
from kgalign.packed import pair_keys, unpaired
from kgalign.signals.registry import AllEvidence
from kgalign.signals.signal import Likely, Sample
from kgalign.task import Pairs, Reviewed

MOST_MATCHES = 2000
"""The most likely pairs that the job's model is fitted to. They stand for the others."""
SHARPNESS = 1.5
"""Beliefs are sharpened by this power, so that the model follows the clear matches most."""
MOST_MATCHED = 0.9
"""No more than this share of a graph is taken to be matched, when odds are shifted."""


def adapted(
    scorer: Scorer, evidence: AllEvidence, rivals: Sample, likely: Likely, reviewed: Reviewed | None
) -> Scorer:
    """Refit the job's model to the likely pairs and the decisions, against a sample of `rivals`."""
    if not (names := tuple(name for part in evidence.parts for name in part.adaptive())):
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
    features = scorer.with_structure(pair_features(evidence.parts, Pairs(*unpaired(keys[order]))))
    alike, names = is_lookalike(features), (*names, STRUCTURE)
    sure, unsure = (each[order][alike] ** SHARPNESS for each in (chance, 1 - chance))
    labels = Labels(sure / (sure + unsure), weight[order][alike].astype(np.float32))
    matched = likely.belief.sum() / np.array([max(len(side), 1) for side in likely.prevalence])
    shift = -float(np.log(1 - matched.clip(max=MOST_MATCHED)).sum())
    return replace(
        scorer,
        job_model=fit_job_model(features.rows(alike), names, labels, shift, scorer.job_model),
    )
