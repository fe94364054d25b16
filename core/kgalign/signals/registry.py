"""The signals of the evidence method."""

from dataclasses import dataclass
from typing import Annotated, get_args, get_type_hints

from kgalign.signals.literals.evidence import LiteralEvidence
from kgalign.signals.signal import Evidence
from kgalign.signals.structure.signal import StructureEvidence


@dataclass(frozen=True, eq=False, kw_only=True)
class AllEvidence:
    """A round's evidence has a field for each signal, annotated with where its `Opener` is."""

    structure: Annotated[StructureEvidence, "kgalign.signals.structure.signal:open_structure"]
    literals: Annotated[
        LiteralEvidence | None, "kgalign.signals.literals.opening:open_literals"
    ] = None

    @property
    def parts(self) -> list[Evidence]:
        return [part for name in OPENERS if (part := getattr(self, name))]


OPENERS: dict[str, str] = {
    name: get_args(hint)[1]
    for name, hint in get_type_hints(AllEvidence, include_extras=True).items()
}
