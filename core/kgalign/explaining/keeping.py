"""Evidence as a flat mapping of arrays, and back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Floats
from kgalign.errors import InputError
from kgalign.flattening import built, flat, type_hints
from kgalign.matching.network import Network
from kgalign.matching.strictness import CHARGE, lacking
from kgalign.signals.registry import AllEvidence
from kgalign.signals.signal import Evidence

VERSION = 1
"""Changes with the features, since a scorer cannot read another release's."""


@dataclass(frozen=True, eq=False)
class Kept(AllEvidence):
    """A scorer with its evidence."""

    scorer: Network
    charge: float | None

    @classmethod
    def of(cls, scorer: Any, evidence: Mapping[str, Any]) -> "Kept":
        return cls(scorer, CHARGE, **evidence)

    def log_odds(self, features: Floats) -> Floats:
        log_odds = self.scorer(features)
        log_odds -= (self.charge or 0) * lacking(features, self)
        return log_odds


def keep(scorer: object, evidence: Mapping[str, Evidence]) -> dict[str, Any]:
    values = {"version": np.array([VERSION])}
    for name, part in vars(Kept.of(scorer, evidence)).items():
        values |= flat(name, part)
    return values


def restore(arrays: Mapping[str, NDArray[Any]]) -> Kept:
    if arrays["version"][0] != VERSION:
        raise InputError(
            "This alignment's evidence is of another release. Run it again to explain pairs."
        )
    hints = type_hints(Kept)
    return Kept(**{name: built(hint, name, arrays) for name, hint in hints.items()})
