"""What kgalign says about one entity."""

from typing import Literal, TypeAlias, get_args

import pyarrow as pa
from pydantic import BaseModel, Field

Side: TypeAlias = Literal["source", "target"]
Verdict: TypeAlias = Literal["matched", "dangling", "uncertain"]
Origin: TypeAlias = Literal["predicted", "seed", "reviewed"]
Ranking: TypeAlias = Literal["final", "normalised", "plain"]

SIDES: tuple[Side, ...] = get_args(Side)
# Arrays and stored rows hold a verdict or an origin as its position here.
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
ORIGINS: tuple[Origin, ...] = get_args(Origin)

DECIMALS = 5
"""Probabilities are rounded to this many places before verdicts are drawn from them."""


class Candidate(BaseModel, frozen=True):
    rank: int
    entity: str
    label: str | None
    probability: float = Field(description="The chance that this is the counterpart.")


class Answer(BaseModel, frozen=True):
    side: Side
    entity: str
    label: str | None
    verdict: Verdict
    origin: Origin
    dangling_probability: float = Field(
        description="The chance that the other graph holds no counterpart."
    )
    candidates: list[Candidate]
    rivals: list[str] = Field(
        description="Entities of the same graph that tie with this one for a likely counterpart."
    )


CANDIDATE_TYPE = pa.struct(
    [("entity", pa.large_string()), ("label", pa.large_string()), ("probability", pa.float32())]
)
ANSWER_SCHEMA = pa.schema(
    [
        ("side", pa.large_string()),
        ("entity", pa.large_string()),
        ("label", pa.large_string()),
        ("verdict", pa.large_string()),
        ("origin", pa.large_string()),
        ("dangling_probability", pa.float32()),
        ("candidates", pa.large_list(CANDIDATE_TYPE)),
        ("rivals", pa.large_list(pa.large_string())),
    ]
)
"""Answers in bulk: a row per entity, its candidates best first. Exports are made of these."""
