"""What a person has decided about an alignment."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator


class Decision(BaseModel, frozen=True, extra="forbid"):
    decision: Literal["accept", "reject", "dangling"] = Field(
        description="`accept` and `reject` name a pair; `dangling` names one entity."
    )
    source: str | None = None
    target: str | None = None

    @model_validator(mode="after")
    def _names_its_entities(self) -> Self:
        named = (self.source is not None) + (self.target is not None)
        if self.decision == "dangling" and named != 1:
            raise ValueError("`dangling` takes either a source or a target")
        if self.decision != "dangling" and named != 2:
            raise ValueError(f"`{self.decision}` takes both a source and a target")
        return self
