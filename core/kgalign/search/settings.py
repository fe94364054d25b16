"""Settings of the search for similar embeddings."""

from typing import Literal

from pydantic import Field

from kgalign.settings import Settings


class SearchSettings(Settings, frozen=True, defer_build=True):
    device: Literal["auto", "cpu", "cuda"] = Field(
        default="auto", description="`auto` is CUDA when there is a GPU, and the CPU otherwise."
    )
    search_k: int = Field(
        default=50, ge=1, le=1024, description="Nearest neighbours found for each entity."
    )
    shard_size: int = Field(default=262_144, ge=16, description="Embeddings in one index.")
    exact_search_limit: int = Field(
        default=25_000,
        ge=0,
        description="On the CPU, an index of more embeddings than this is approximate."
        " On a GPU the limit is 80 times higher.",
    )
    search_recall: float = Field(
        default=0.95,
        gt=0,
        le=1,
        description="The share of nearest neighbours that an approximate index must find.",
    )
    csls_k: int = Field(
        default=10, ge=0, le=100, description="Neighbours that measure hubness; 0 turns CSLS off."
    )
    inference: Literal["clusterea", "csls"] = Field(
        default="clusterea", description="How the `normalised` ranking is made."
    )
    part_size: int = Field(
        default=6_000, ge=16, description="Entities of a side in one of ClusterEA's parts."
    )
    sinkhorn_temperature: float = Field(
        default=0.02, ge=0.015, le=1, description="Lower is closer to a one-to-one matching."
    )
    sinkhorn_rounds: int = Field(default=20, ge=1, le=1000, description="Rounds in each part.")
    higher_order_weight: float = Field(
        default=0.0,
        ge=0,
        le=100,
        description="Weight of the PageRank similarity beside the cosine; 0 turns it off.",
    )
    stop_probability: float = Field(
        default=0.5, ge=0.05, lt=1, description="The chance that a PageRank walk ends at each step."
    )
