"""What an export is made of, and what its user may choose."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa
from pydantic import BaseModel, Field

from kgalign.answer import Side, Verdict
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links

BASE_IRI = r"^[A-Za-z][A-Za-z0-9+.-]*:(//[A-Za-z0-9.-]+(:[0-9]+)?/)?([A-Za-z0-9._~:=-][A-Za-z0-9._~:=/-]*)?#?$"  # noqa: E501


@dataclass(frozen=True)
class ExportInput:
    """Each is called only by the formats that need it, and may be called more than once."""

    batches: Callable[[], Iterator[pa.RecordBatch]]
    """Answers in ANSWER_SCHEMA."""
    graphs: Callable[[], tuple[Graph, Graph]]
    gold: Callable[[], Links | None] = lambda: None


class ExportOptions(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    side: Side | None = Field(default=None, description="Only this graph's answers.")
    verdict: Verdict | None = Field(
        default=None,
        description="Only answers with this verdict. Of `matched` ones, only the match.",
    )
    min_probability: float = Field(
        default=0,
        ge=0,
        le=1,
        description="Only candidates, and dangling verdicts, that are at least this likely.",
    )
    source_base: str = Field(
        default="urn:kgalign:source:",
        pattern=BASE_IRI,
        description="Goes before source ids that are not IRIs, in formats that need IRIs.",
    )
    target_base: str = Field(
        default="urn:kgalign:target:", pattern=BASE_IRI, description="The same for target ids."
    )

    def base(self, side: str) -> str:
        return self.source_base if side == "source" else self.target_base
