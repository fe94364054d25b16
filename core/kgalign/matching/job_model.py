"""The part of a scorer that each job fits for itself.

How alike true matches are, and in which columns, differs from job to job. So a regression is fitted
to the job's likely matches, seeds and decisions, against their rivals. Left alone, it would drift
into pairing up the dangling entities. It therefore only advises the shipped network, which has
learned how far such a regression can be trusted.
"""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Flags, Floats
from kgalign.matching.regression import Labels, Regression, fit_regression
from kgalign.signals.features import Features

FITTED_FEATURES = (
    "fitted_log_odds",
    "fitted_lead",
    "fitted_usual",
    "fitted_low",
    "fitted_middle",
    "fitted_matches",
)
QUANTILES = np.array([0, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 1])
LOW, MIDDLE = 3, 5
"""Two places in QUANTILES."""
RIDGE, BIAS_RIDGE = 10.0, 0.05
MOST_TRUST, HALF_TRUSTED = 0.85, 250
"""The model's greatest share in the log-odds, and the matches at which it has half of that."""
MOST_TRUSTED = 3000
"""A regression on more matches than this is no better, as far as the network has been shown."""


@dataclass(frozen=True, eq=False)
class JobModel:
    regression: Regression
    quantiles: Floats
    """The regression's log-odds of the matches, at QUANTILES."""
    matches: float
    shift: float
    """Turns the regression's odds, among all pairs, into odds among the pairs of unmatched nodes."""

    def __call__(self, features: Features) -> Features:
        """Give FITTED_FEATURES: each pair's log-odds, and where that lies among the matches'."""
        log_odds, at = self.regression(features).clip(-20, 20), self.quantiles
        columns = (
            log_odds,
            log_odds - at[MIDDLE],
            np.interp(log_odds, at, np.sqrt(QUANTILES)),
            at[LOW],
            at[MIDDLE],
            np.log1p(min(self.matches, MOST_TRUSTED)),
        )
        return Features.of(dict(zip(FITTED_FEATURES, columns, strict=True)))

    def blend(self, shipped: Floats, inputs: Features) -> Floats:
        """Move the shipped network's log-odds towards this model's, the further the more it saw."""
        trust = np.float32(
            E("A", MOST_TRUST) * self.matches**2 / (self.matches**2 + HALF_TRUSTED**2)
        )
        if "structure_log_odds" in inputs.names:
            trust *= np.float32(E("G", 0.5))
        own = inputs.column("fitted_log_odds") + np.float32(self.shift + E("B", 0))
        blended: Floats = shipped + trust * is_lookalike(inputs) * (own - shipped)
        return blended


def E(n, d):
    import os

    return float(os.environ.get(n, d))


def is_lookalike(features: Features) -> Flags:
    """Flag the pairs of the kind that the model is fitted to, and so can speak for."""
    flags: Flags = features.select([n for n in features.names if n.endswith("_lookalike")]).any(
        axis=1
    )
    return flags


def fit_job_model(
    features: Features, labels: Labels, shift: float, before: JobModel | None
) -> JobModel | None:
    """Give None while there is no match to learn from."""
    if not (matched := labels.chance > 0.5).any():
        return None
    regression = fit_regression(
        features, labels, E("R", RIDGE), BIAS_RIDGE, before.regression if before else None
    )
    log_odds = regression(features)[matched].clip(-20, 20)
    quantiles = np.quantile(log_odds, QUANTILES).astype(np.float32)
    return JobModel(regression, quantiles, float(labels.weight[matched].sum()), shift)
