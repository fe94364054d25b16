"""What a user without gold can learn about an alignment as a whole."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

ValueType: TypeAlias = Literal["text", "code", "number", "date", "coordinates"]


class VerdictCounts(BaseModel, frozen=True):
    entities: int
    matched: int = Field(description="Seeds included.")
    dangling: int
    uncertain: int
    with_counterpart: int = Field(description="How many are expected to have one, found or not.")


class RelationCorrespondence(BaseModel, frozen=True):
    source: str
    target: str
    inverse: bool = Field(description="The two relations point in opposite directions.")
    edges: int = Field(description="Edges between matched entities that both graphs have.")
    source_share: float = Field(description="Those, of the source relation's such edges.")
    target_share: float


class AttributeCorrespondence(BaseModel, frozen=True):
    source: list[str] = Field(
        description="Any relations that lead to the value, then the attribute."
    )
    target: list[str]
    type: ValueType | None = Field(default=None, description="What the values are compared as.")
    compared: int = Field(description="Sampled matches that have both.")
    agreement: float = Field(description="The share of those whose values are equal or nearly.")
    weight: float | None = Field(
        default=None, description="The log-odds that a match gets from this pair, on average."
    )


class DoubtfulSeed(BaseModel, frozen=True):
    source: str
    target: str
    probability: float = Field(description="That the seed is right, by the graphs' evidence.")


class Summary(BaseModel, frozen=True):
    method: str = Field(description="The method that ran.")
    reason: str | None = Field(default=None, description="Why `auto` chose it.")
    signals: list[str] = Field(default=[], description="The kinds of evidence that were used.")
    seeds: int
    source: VerdictCounts
    target: VerdictCounts
    expected_precision: float | None = Field(
        description="The mean probability of the predicted matches."
    )
    expected_recall: float | None = Field(
        description="The share of the counterparts thought to exist that the predictions find."
    )
    diagnosis: str | None = Field(default=None, description="Why little was matched, if so.")
    relations: list[RelationCorrespondence] = Field(default=[], description="The commonest first.")
    attributes: list[AttributeCorrespondence] = []
    doubtful_seeds: list[DoubtfulSeed] = Field(
        default=[], description="Seeds that the evidence contradicts, the most doubtful first."
    )
