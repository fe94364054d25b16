"""Evidence as a flat mapping of arrays, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from kgalign.errors import InputError
from kgalign.matching.network import Network
from kgalign.signals.literals.signal import LiteralEvidence
from kgalign.signals.signal import Evidence
from kgalign.signals.structure.signal import StructureEvidence

VERSION = 1
"""Changes with the features, since a scorer cannot read another release's."""


@dataclass(frozen=True, eq=False)
class Kept:
    scorer: Network
    structure: StructureEvidence
    literals: LiteralEvidence | None

    @property
    def evidence(self) -> list[Evidence]:
        return [self.structure, self.literals] if self.literals else [self.structure]


def _flat(name: str, value: Any) -> dict[str, NDArray[Any]]:
    if isinstance(value, np.ndarray):
        return {name: value}
    parts = value._asdict() if hasattr(value, "_asdict") else vars(value)
    return {
        k: v for field, part in parts.items() for k, v in _flat(f"{name}.{field}", part).items()
    }


def _built(kind: Any, name: str, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if name in arrays:
        return arrays[name]
    hints = get_type_hints(kind)
    return kind(**{field: _built(hint, f"{name}.{field}", arrays) for field, hint in hints.items()})


def keep(scorer: object, evidence: list[Evidence]) -> dict[str, NDArray[Any]]:
    arrays = {"version": np.array([VERSION])}
    for field, value in zip(fields(Kept), (scorer, *evidence), strict=False):
        arrays |= _flat(field.name, value)
    return arrays


def restore(arrays: Mapping[str, NDArray[Any]]) -> Kept:
    if arrays["version"][0] != VERSION:
        raise InputError(
            "This alignment's evidence is of another release. Run it again to explain pairs."
        )
    literals = _built(LiteralEvidence, "literals", arrays) if "literals.context" in arrays else None
    return Kept(
        _built(Network, "scorer", arrays), _built(StructureEvidence, "structure", arrays), literals
    )
