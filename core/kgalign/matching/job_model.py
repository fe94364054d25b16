"""The part of a scorer that each job fits for itself.

How alike true matches are, and in which columns, differs from job to job. So a regression is fitted
to the job's likely matches, seeds and decisions, against their rivals. Left alone, it would drift
into pairing up the dangling entities. So the shipped network, which reads the regression's verdict,
always keeps a share in the log-odds that the next round's labels come from.
"""

from dataclasses import dataclass

import numpy as np

from kgalign.answer import SIDES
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
RIDGE, BIAS_RIDGE = 30.0, 0.05
MOST_TRUST, HALF_TRUSTED = 0.85, 250
"""The model's greatest share in the log-odds, and the matches at which it has half of that."""
HALVING_NEIGHBOURS = 2
NOTABLE, RARE = 1, 3
"""Two degrees of disagreement, as minus the log of its share among the matches."""
TIDY, UNTIDY = 0.3, 0.4
"""Rare disagreements decide where under TIDY of the matches have a notable one, not over UNTIDY."""
MOST_TOLD = 3000
"""The network is told of no more matches than this, since it has seldom seen more."""


@dataclass(frozen=True, eq=False)
class JobModel:
    regression: Regression
    quantiles: Floats
    """The regression's log-odds of the matches, at QUANTILES."""
    matches: float
    shift: float
    """Turns the regression's odds, among all pairs, into odds among unmatched nodes' pairs."""
    contradicted: float
    """The share of the matches that have a notable disagreement."""

    def __call__(self, features: Features) -> Features:
        """Give FITTED_FEATURES: each pair's log-odds, and where that lies among the matches'."""
        log_odds, at = self.regression(features).clip(-20, 20), self.quantiles
        columns = (
            log_odds,
            log_odds - at[MIDDLE],
            np.interp(log_odds, at, np.sqrt(QUANTILES)),
            at[LOW],
            at[MIDDLE],
            np.log1p(min(self.matches, MOST_TOLD)),
        )
        return Features.of(dict(zip(FITTED_FEATURES, columns, strict=True)))

    def blend(self, shipped: Floats, inputs: Features) -> Floats:
        """Move the shipped network's log-odds towards this model's, the further the more it saw."""
        trust = MOST_TRUST * self.matches**2 / (self.matches**2 + HALF_TRUSTED**2)
        # The network knows better what to make of a pair with many matched neighbours.
        unshared = inputs.select([f"{side}_matched_neighbours" for side in SIDES]).min(axis=1)
        share = np.float32(trust) / (1 + (inputs.column("shared") + unshared) / HALVING_NEIGHBOURS)
        own = inputs.column("fitted_log_odds") + np.float32(self.shift)
        # A line cannot tell that one rare disagreement outweighs much agreement, so against such
        # a disagreement it does not raise the odds, unless the matches are full of them.
        untidy = np.interp(self.contradicted, (TIDY, UNTIDY), (0, 1))
        share *= np.where(own > shipped, (RARE - _disagreement(inputs)).clip(untidy, 1), 1)
        blended: Floats = shipped + share * is_lookalike(inputs) * (own - shipped)
        return blended


def _disagreement(features: Features) -> Floats:
    """Give how seldom matches have each pair's worst disagreement, as minus a log."""
    worst: Floats = np.maximum(
        features.column("other_marks_surprise"), -features.column("worst_field")
    )
    return worst


def is_lookalike(features: Features) -> Flags:
    """Flag the pairs of the kind that the model is fitted to, and so can speak for."""
    columns = features.select([name for name in features.names if name.endswith("_lookalike")])
    flags: Flags = columns.sum(axis=1) > 0
    return flags


def fit_job_model(
    features: Features,
    names: tuple[str, ...],
    labels: Labels,
    shift: float,
    before: JobModel | None,
) -> JobModel | None:
    """Fit the features that have these `names`. Give None while there is no match to learn from."""
    if not (matched := labels.chance > 0.5).any():
        return None
    regression = fit_regression(
        Features(names, features.select(names)),
        labels,
        RIDGE,
        BIAS_RIDGE,
        before.regression if before else None,
    )
    log_odds = regression(features)[matched].clip(-20, 20)
    quantiles = np.quantile(log_odds, QUANTILES).astype(np.float32)
    contradicted = float(np.mean(_disagreement(features)[matched] > NOTABLE))
    return JobModel(regression, quantiles, float(labels.weight[matched].sum()), shift, contradicted)
