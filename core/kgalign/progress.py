"""How running work reports on itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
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


def within(listener: Listener, first: float, last: float) -> Listener:
    """For a step that reports from 0 to 1, and is the whole's part from `first` to `last`."""
    return lambda step: listener(replace(step, fraction=first + (last - first) * step.fraction))
