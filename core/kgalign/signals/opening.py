"""What a signal is given before the first round, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from kgalign.arrays import Indices
from kgalign.matching.prevalence import Prevalence
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener
from kgalign.signals.columns import ColumnRules
from kgalign.signals.signal import Constraint, Sample, Signal
from kgalign.signals.structure.layout import Layout
from kgalign.task import Pairs, Task


@dataclass(frozen=True, eq=False)
class Ground:
    task: Task
    settings: EvidenceSettings
    listener: Listener
    rules: ColumnRules
    edges: list[Indices]
    """For each side, the triples whose relations are not ignored."""
    layouts: tuple[Layout, Layout]
    seeds: Pairs
    prevalence: list[Prevalence]
    """For each side, as the earlier signals left it."""


@dataclass(frozen=True, eq=False)
class Opening:
    signal: Signal
    used: list[str]
    """What it has to go by, in words for the summary."""
    prevalence: list[Prevalence]
    """The ground's, with the nodes that only this signal describes now open."""
    anchors: Pairs | None = None
    """One-to-one pairs to start from beside the seeds. The last signal that has any decides."""
    rivals: Sample | None = None
    """Pairs that look alike, for the job's model to learn from. The last signal decides."""
    constraints: tuple[Constraint, ...] = ()


Opener: TypeAlias = Callable[[Ground], Opening | None]
"""Gives None where the graphs have nothing for the signal to compare."""
