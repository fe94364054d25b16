"""Learning from reviewers' decisions where a scorer errs on one job.

Each decided pair is scored as if it were undecided, against its rivals. A regression then learns
what to add to such log-odds so that they agree with the decisions, and adds it to all other pairs.
"""

from dataclasses import replace

import numpy as np

from kgalign.arrays import thinned
from kgalign.matching.assignment import assign
from kgalign.matching.regression import Labels, Regression, fit_regression
from kgalign.matching.scorer import Scorer
from kgalign.matching.scoring import pair_features, score_pairs
from kgalign.packed import pair_keys
from kgalign.signals.registry import AllEvidence
from kgalign.signals.signal import LIKELY
from kgalign.task import Pairs, Reviewed

RIDGE_PER_FEATURE, BIAS_RIDGE = 0.5, 2.0
MOST_DECIDED, UNDECIDED, UNDECIDED_WORTH = 3000, 1000, 600
"""So many undecided pairs, which together are worth so many decisions, hold the scorer in place."""
SUREST = 1e-3


def fit_correction(
    scorer: Scorer, evidence: AllEvidence, pairs: Pairs, reviewed: Reviewed, sizes: list[int]
) -> Regression | None:
    """`pairs` holds the candidates with the decided pairs and their rivals, in graphs of `sizes`.

    A review that only accepts, or only rejects, is no fair sample, and teaches nothing here.
    """
    scorer = replace(scorer, correction=None)
    probability = assign(pairs, score_pairs(scorer, evidence, pairs)[0], *sizes)
    accepted = np.isin(pairs.keys(), pair_keys(*reviewed.accepted.T))
    refused = np.isin(pairs.keys(), pair_keys(*reviewed.rejected.T))
    refused |= ~reviewed.allows(pairs) & (probability > LIKELY)
    if not (accepted.any() and refused.any()):
        return None
    decided = thinned(np.flatnonzero(accepted | refused), MOST_DECIDED)
    undecided = thinned(np.flatnonzero(~accepted & ~refused & (probability > LIKELY)), UNDECIDED)
    rows = np.union1d(decided, undecided)
    is_decided, belief = (accepted | refused)[rows], probability[rows].clip(SUREST, 1 - SUREST)
    balance = 2 * np.sqrt(accepted.sum() * refused.sum()) / (accepted.sum() + refused.sum())
    labels = Labels(
        np.where(is_decided, accepted[rows], belief).astype(np.float32),
        np.where(is_decided, balance, UNDECIDED_WORTH / UNDECIDED).astype(np.float32),
        np.log(belief / (1 - belief)),
    )
    features = scorer.inputs(pair_features(evidence.parts, pairs[rows]))
    return fit_regression(features, labels, RIDGE_PER_FEATURE * len(features.names), BIAS_RIDGE)
