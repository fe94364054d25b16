"""What a user without gold can learn about an alignment as a whole."""

from pydantic import BaseModel, Field


class VerdictCounts(BaseModel, frozen=True):
    entities: int
    matched: int = Field(description="Seeds included.")
    dangling: int
    uncertain: int


class Summary(BaseModel, frozen=True):
    method: str = Field(description="The method that ran.")
    seeds: int
    source: VerdictCounts
    target: VerdictCounts
    expected_precision: float | None = Field(
        description="The mean probability of the predicted matches."
    )
    expected_recall: float | None = Field(
        description="The share of the counterparts thought to exist that the predictions find."
    )
