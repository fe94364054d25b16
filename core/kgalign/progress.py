"""How running work reports on itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float
    """The share of the whole alignment that is done, from 0 to 1."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Live measurements, such as `round`, `epoch`, `loss` and `validation_hits1`."""


Listener: TypeAlias = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The listener for callers who want no reports."""
