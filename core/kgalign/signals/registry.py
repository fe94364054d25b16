"""The signals of the evidence method."""

from dataclasses import dataclass
from typing import Annotated, get_args, get_type_hints

from kgalign.signals.literals.signal import LiteralEvidence
from kgalign.signals.signal import Evidence
from kgalign.signals.structure.signal import StructureEvidence


@dataclass(frozen=True, eq=False, kw_only=True)
class AllEvidence:
    """A field for each signal, in the order of the features: its evidence, and its `Opener`.

    A field that is added must allow None, which is what alignments stored without it get.
    """

    structure: Annotated[StructureEvidence, "kgalign.signals.structure.signal:open_structure"]
    literals: Annotated[
        LiteralEvidence | None, "kgalign.signals.literals.opening:open_literals"
    ] = None

    @property
    def evidence(self) -> list[Evidence]:
        return [part for name in OPENERS if (part := getattr(self, name))]


OPENERS: dict[str, str] = {
    name: get_args(hint)[1]
    for name, hint in get_type_hints(AllEvidence, include_extras=True).items()
}
