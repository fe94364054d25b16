"""What a method is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgalign.answer import Ranking
from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.graph.graph import Graph
from kgalign.packed import distinct, pair_keys, unpaired


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct candidate pairs of nodes, sorted by source and then target."""

    source: Indices
    """(pairs,)"""
    target: Indices
    """(pairs,)"""

    @classmethod
    def of_keys(cls, keys: list[Offsets]) -> "Pairs":
        """In any order, and perhaps repeated."""
        return cls(*unpaired(distinct(np.concatenate(keys))))

    def keys(self) -> Offsets:
        return pair_keys(self.source, self.target)

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: Flags | Indices | Offsets | slice) -> "Pairs":
        return Pairs(self.source[rows], self.target[rows])


@dataclass(frozen=True, eq=False)
class Reviewed:
    """Reviewers' decisions, as rows of source entity and target entity."""

    accepted: Indices
    """These are among the task's seeds."""
    rejected: Indices
    dangling: Indices
    """One of each row's two is -1."""

    def allows(self, pairs: Pairs) -> Flags:
        refused = np.isin(pairs.keys(), pair_keys(*self.rejected.T))
        refused |= np.isin(pairs.source, self.dangling[:, 0])
        return ~(refused | np.isin(pairs.target, self.dangling[:, 1]))


@dataclass(frozen=True, eq=False)
class Task:
    """Two graphs in canonical order, so that nothing can depend on the order of a file."""

    source: Graph
    target: Graph
    seeds: Indices
    """(seeds, 2) source node and target node; one-to-one, sorted by source."""
    workspace: Path | None = None
    """A folder for checkpoints and logs. A retry of the same job finds its contents again."""
    reviewed: Reviewed | None = None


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
    scorer: Mapping[str, Any] = field(default_factory=dict)
    """The job's scorer, as `flattening.flat` gives it. The pipeline adds one if need be."""
    evidence: Mapping[str, Any] = field(default_factory=dict)
    """The last round's evidence in the same form. It is a cache, for explanations."""
    findings: Mapping[str, Any] = field(default_factory=dict)
    """Values for fields of the summary."""
    warnings: tuple[str, ...] = ()
