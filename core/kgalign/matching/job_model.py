"""The part of a scorer that each job fits for itself.

How alike true matches are, and in which columns, differs from job to job. So a regression is fitted
to the job's likely matches, seeds and decisions, against their rivals. Left alone, it would drift
into pairing up the dangling entities. It therefore only advises the shipped network, which has
learned how far such a regression can be trusted.
"""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Floats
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
MOST_TRUSTED = 3000
"""A regression on more matches than this is no better, as far as the network has been shown."""


@dataclass(frozen=True, eq=False)
class JobModel:
    regression: Regression
    quantiles: Floats
    """The regression's log-odds of the matches, at QUANTILES."""
    matches: float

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


def fit_job_model(features: Features, labels: Labels, before: JobModel | None) -> JobModel | None:
    """Give None while there is no match to learn from."""
    if not (matched := labels.chance > 0.5).any():
        return None
    regression = fit_regression(
        features, labels, RIDGE, BIAS_RIDGE, before.regression if before else None
    )
    log_odds = regression(features)[matched].clip(-20, 20)
    quantiles = np.quantile(log_odds, QUANTILES).astype(np.float32)
    return JobModel(regression, quantiles, float(labels.weight[matched].sum()))
