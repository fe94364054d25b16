"""A scorer: the data that turns named features into log-odds."""

from dataclasses import dataclass
from functools import cache

from kgalign.arrays import Floats
from kgalign.matching.job_model import FITTED_FEATURES, JobModel
from kgalign.matching.network import Network
from kgalign.matching.regression import Regression
from kgalign.matching.strictness import CHARGE, lacking, unlikeness
from kgalign.shipped import WEIGHTS
from kgalign.signals.features import Features

STRUCTURE = "structure_log_odds"
DERIVED_FEATURES = (STRUCTURE, *FITTED_FEATURES)
"""The features that a scorer adds to those of the signals."""
MOST_CORRECTED = 3
"""In log-odds. A few decisions say little about pairs that are wholly unlike them."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """Two shipped networks, and what one job has added to them."""

    pairs: Network
    """The log-odds of a pair, against both of its nodes having no candidate that is right."""
    dangling: Network
    """The log-odds that a node with no right candidate has no counterpart."""
    structure: Network | None = None
    """Sums the structure's features up as one, where there are other signals besides."""
    job_model: JobModel | None = None
    correction: Regression | None = None
    """Log-odds that are added to the network's, learned from reviewers' decisions."""
    caution: float = 0
    """The log-odds that a pair with shared neighbours loses if its texts have nothing in common."""

    def with_structure(self, features: Features) -> Features:
        if not (self.structure and set(self.structure.names) <= set(features.names)):
            return features
        return features.beside(Features.of({STRUCTURE: self.structure(features).clip(-15, 15)}))

    def inputs(self, features: Features) -> Features:
        """Give a pair's features together with what the other parts make of them."""
        features = self.with_structure(features)
        return features.beside(self.job_model(features)) if self.job_model else features

    def log_odds(self, features: Features) -> Floats:
        inputs = self.inputs(features)
        log_odds = self.pairs(inputs)
        if self.job_model:
            log_odds = self.job_model.blend(log_odds, inputs)
        log_odds -= CHARGE * lacking(features)
        if self.caution:
            log_odds -= self.caution * unlikeness(features) * features.column("shared").clip(max=1)
        if self.correction:
            log_odds += self.correction(inputs).clip(-MOST_CORRECTED, MOST_CORRECTED)
        return log_odds


@cache
def shipped_scorer(name: str) -> Scorer:
    """`name` is "structure", "few_seeds", "literals" or "embeddings"."""
    pairs, dangling = (Network.load(WEIGHTS / f"{name}_{p}.npz") for p in ("pairs", "dangling"))
    return Scorer(
        pairs, dangling, shipped_scorer("structure").pairs if name == "literals" else None
    )
