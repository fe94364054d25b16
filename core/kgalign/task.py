"""What a method is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from kgalign.answer import Ranking
from kgalign.arrays import Floats, Indices
from kgalign.graph.graph import Graph


@dataclass(frozen=True, eq=False)
class Task:
    """Two graphs in canonical order, so that nothing can depend on the order of a file."""

    source: Graph
    target: Graph
    seeds: Indices
    """(seeds, 2) source node and target node; one-to-one, sorted by source."""
    workspace: Path | None = None
    """A folder for checkpoints and logs. A retry of the same job finds its contents again."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct candidate pairs of nodes, sorted by source and then target."""

    source: Indices
    """(pairs,)"""
    target: Indices
    """(pairs,)"""

    def __len__(self) -> int:
        return len(self.source)


@dataclass(frozen=True, eq=False)
class Beliefs:
    """A method's conclusions about the nodes that are not seeds."""

    pairs: Pairs
    probability: Floats
    """(pairs,) summing to at most 1 for each node of either side."""
    source_dangling: Floats
    """(source nodes,) the chance of no counterpart, given that no candidate is the counterpart."""
    target_dangling: Floats
    """(target nodes,)"""
    scores: Mapping[Ranking, Floats] = field(default_factory=dict)
    """(pairs,) for each ranking besides `final`: higher is better, and -inf is unranked."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """What is worth keeping beside the answers, such as `source_embeddings`."""
    findings: Mapping[str, Any] = field(default_factory=dict)
    """Values for fields of the summary."""
    warnings: tuple[str, ...] = ()
