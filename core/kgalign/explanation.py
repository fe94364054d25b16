"""The evidence for and against one pair."""

from pydantic import BaseModel, Field

from kgalign.answer import Candidate, Side
from kgalign.summary import ValueType


class Node(BaseModel, frozen=True):
    id: str
    label: str | None


class Contribution(BaseModel, frozen=True):
    name: str
    log_odds: float = Field(description="Above 0 speaks for the pair, below 0 against it.")


class SharedNeighbour(BaseModel, frozen=True):
    source: Node
    target: Node
    source_relations: list[str] = Field(description="A leading ^ marks one that points inwards.")
    target_relations: list[str]
    belief: float = Field(description="That the two neighbours are the same thing.")
    log_odds: float = Field(description="Its part of the `shared neighbours` contribution.")


class MissingNeighbour(BaseModel, frozen=True):
    """A neighbour of one entity whose counterpart is no neighbour of the other."""

    side: Side
    neighbour: Node
    counterpart: Node
    relations: list[str]
    usually_shared: float = Field(description="How often true matches share such an edge.")
    log_odds: float = Field(description="Its part of the `missing neighbours` contribution.")


class ComparedValues(BaseModel, frozen=True):
    source_path: list[str] = Field(
        description="Any relations that lead to the values, then the attribute."
    )
    target_path: list[str]
    source_values: list[str]
    target_values: list[str]
    type: ValueType = Field(description="What they were compared as.")
    weight: float = Field(
        description="The log of how much more often matches agree this far than others do."
    )


class Explanation(BaseModel, frozen=True):
    source: Node
    target: Node
    probability: float = Field(description="As in the answers. 0 if neither lists the other.")
    contributions: list[Contribution] = Field(
        description="A waterfall. It sums to the log-odds of the probability, if that is not 0."
    )
    shared_neighbours: list[SharedNeighbour] = Field(description="The weightiest 50.")
    missing_neighbours: list[MissingNeighbour] = Field(description="The weightiest 50.")
    name_likeness: float | None = Field(description="From 0 to 1, if both have names.")
    values: list[ComparedValues]
    source_rivals: list[Candidate] = Field(description="The source's other candidates.")
    target_rivals: list[Candidate] = Field(description="The target's other candidates.")
