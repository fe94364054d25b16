"""Settings of the evidence method."""

from pydantic import Field

from kgalign.settings import Settings


class EvidenceSettings(Settings, frozen=True):
    rounds: int | None = Field(
        default=None,
        ge=1,
        le=100,
        description="Rounds of matching. By default they go on while the matches still spread.",
    )
