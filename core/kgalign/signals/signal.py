"""What every source of evidence has in common.

Each round, a *signal* looks at the matches so far and gives *evidence*: arrays from which it can
propose candidates and describe any pair. Evidence is made of named tuples of arrays, so that it can
be sent to other workers, and cached to explain a job's pairs.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from kgalign.answer import Side
from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.signals.features import Features
from kgalign.task import Pairs

LIKELY = 0.05
"""Pairs above this probability are evidence for their neighbours."""
KNOWN = 1e3
"""The support of a seed, which does not rest on its neighbours."""

Writer: TypeAlias = Callable[[Indices, Indices, Floats], None]
"""Given sources (ascending) and targets, fills a (pairs, features) array. For one thread."""


@dataclass(frozen=True, eq=False)
class Likely:
    """Pairs with enough belief to count as evidence, the seeds first."""

    source: Indices
    target: Indices
    belief: Floats
    support: Floats
    """The total belief of the shared neighbours that each pair rests on."""
    seeds: int
    prevalence: tuple[Floats, Floats]
    """(nodes,) for each side, the prior log-odds of having a counterpart."""
    available: tuple[Flags, Flags]
    """(nodes,) for each side, the nodes that may get new candidates."""
    fresh: bool
    """No round has led to these, so every node is yet to look for candidates."""


@dataclass(frozen=True)
class Plan:
    """How to play a round."""

    keep: int
    """Candidates that each node proposes."""
    least: int
    """The same for a node that probably has no counterpart."""
    strays: int = 0
    """Further candidates for a node whose neighbours have led to nothing."""
    optimism: float = 0
    """Added to all log-odds, so that matches spread from few seeds."""
    thorough: bool = False
    """Whether every node looks for candidates, however settled it is."""
    settling: bool = False
    """Whether the matches have stopped spreading, so that the share matched can be believed."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Some pairs, drawn from many."""

    pairs: Pairs
    weight: Floats
    """(pairs,) how many each stands for."""


class Constraint(Protocol):
    def allows(self, pairs: Pairs) -> Flags:
        """Flag the pairs that may be matches."""


class Evidence(Protocol):
    def names(self) -> tuple[str, ...]:
        """Name the pair features, in the order in which the writer fills them in."""

    def adaptive(self) -> tuple[str, ...]:
        """Name the features that each job weighs for itself. These need no shipped weights."""

    def kinds(self) -> Mapping[str, tuple[str, ...]]:
        """The features that an explanation shows as one step, by the step's name."""

    def writer(self) -> Writer: ...

    def node_features(self, side: Side, nodes: slice) -> Features:
        """Give the features that bear on whether these nodes dangle."""


class Signal(Protocol):
    def look(self, likely: Likely, plan: Plan) -> tuple[Evidence, list[Offsets]]:
        """The evidence, and candidates as `Pairs.keys`."""


class Advice(Protocol):
    """A signal that the scorer knows nothing of, and whose log-odds are added to the scorer's."""

    candidates: Offsets

    def log_odds(self, pairs: Pairs) -> Floats: ...
