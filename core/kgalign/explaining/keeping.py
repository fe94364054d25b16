"""Evidence as a flat mapping of arrays, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Floats
from kgalign.errors import InputError
from kgalign.flattening import built, flat
from kgalign.matching.network import Network
from kgalign.matching.strictness import charge
from kgalign.signals.literals.signal import LiteralEvidence
from kgalign.signals.signal import Evidence
from kgalign.signals.structure.signal import StructureEvidence

VERSION = 1
"""Changes with the features, since a scorer cannot read another release's."""


@dataclass(frozen=True, eq=False)
class Kept:
    scorer: Network
    structure: StructureEvidence
    literals: LiteralEvidence | None = None

    @property
    def evidence(self) -> list[Evidence]:
        return [self.structure, self.literals] if self.literals else [self.structure]

    def log_odds(self, features: Floats) -> Floats:
        return self.scorer(features) - charge(features)


def keep(scorer: object, evidence: list[Evidence]) -> dict[str, NDArray[Any]]:
    arrays = {"version": np.array([VERSION])}
    for field, value in zip(fields(Kept), (scorer, *evidence), strict=False):
        arrays |= flat(field.name, value)
    return arrays


def restore(arrays: Mapping[str, NDArray[Any]]) -> Kept:
    if arrays["version"][0] != VERSION:
        raise InputError(
            "This alignment's evidence is of another release. Run it again to explain pairs."
        )
    return Kept(
        built(Network, "scorer", arrays),
        built(StructureEvidence, "structure", arrays),
        built(LiteralEvidence | None, "literals", arrays),
    )
