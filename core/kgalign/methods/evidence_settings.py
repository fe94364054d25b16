"""Settings of the evidence method."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from kgalign.formats.settings import Names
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
    ignore: Names = Field(default=(), description="Columns or predicates that are no evidence.")
    columns: Names = Field(
        default=(),
        description="Columns to compare with each other, each pair as `SOURCE=TARGET`. The rest are"
        " paired by how well they agree.",
    )
    must_agree: Names = Field(
        default=(),
        description="Columns in which a match never has two different values: a name that both"
        " graphs use or that `columns` pairs, or `SOURCE=TARGET`.",
    )
    name_meanings: Literal["auto", "always", "never"] = Field(
        default="auto",
        description="Also compare names with a sentence encoder. `auto` does so if the `names`"
        " extra is installed and the graphs' names have little spelling in common.",
    )
    name_encoder: str = Field(
        default="default", description="The alias of a sentence encoder that the operator lists."
    )

    @field_validator("columns", "must_agree", mode="before")
    @classmethod
    def _pairs_as_text(cls, value: Any) -> Any:
        """Pairs of columns may also be given as a mapping, or as lists of two."""
        if isinstance(value, Mapping):
            value = list(value.items())
        if not isinstance(value, list | tuple):
            return value
        return ["=".join(map(str, v)) if isinstance(v, list | tuple) else v for v in value]
