"""Settings of the evidence method."""

from typing import Literal

from pydantic import Field

from kgalign.settings import Settings


class EvidenceSettings(Settings, frozen=True):
    rounds: int | None = Field(
        default=None,
        ge=1,
        le=100,
        description="Rounds of matching. By default they go on while the matches still spread.",
    )
    names: bool = Field(
        default=True, description="Compare labels, and the endings of ids that are words."
    )
    literals: bool = Field(default=True, description="Compare the values of other attributes.")
    name_meanings: Literal["auto", "always", "never"] = Field(
        default="auto",
        description="Also compare names with a sentence encoder. `auto` does so if the `names`"
        " extra is installed and the graphs' names have little spelling in common.",
    )
    name_encoder: str = Field(
        default="default", description="The alias of a sentence encoder that the operator lists."
    )
