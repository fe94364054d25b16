"""Settings of the fused method."""

from pydantic import Field

from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.neural.settings import DualAmnSettings


class FusedSettings(EvidenceSettings, DualAmnSettings, frozen=True, defer_build=True):
    epochs: int = Field(default=8, ge=1, le=10_000, description="Passes over the sure matches.")
    embedding_weight: float = Field(
        default=1.0,
        ge=0,
        le=10,
        description="Log-odds for each standard deviation of the embeddings' similarity.",
    )
