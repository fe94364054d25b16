"""Two graphs in, an alignment out: the steps that every method shares."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kgalign.alignment import Alignment
from kgalign.answer import SIDES
from kgalign.compute import in_parallel, together
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.ordering import ordered
from kgalign.graph.resolve import resolve_links
from kgalign.matching.summarising import summarise
from kgalign.matching.verdicts import answers
from kgalign.methods.registry import find_method, method_settings
from kgalign.progress import Listener, Progress, silent
from kgalign.task import Task


def align(
    source: Graph,
    target: Graph,
    seeds: Links | Iterable[tuple[str, str]] | None = None,
    *,
    listener: Listener = silent,
    workspace: Path | None = None,
    **settings: Any,
) -> Alignment:
    """Find each entity's candidates in the other graph, and whether it has a counterpart at all.

    `seeds` are pairs of ids known to be the same thing. `settings` are `method` and that method's
    own, such as `top_k`. `listener` hears of progress. Methods that train keep their checkpoints
    and logs in `workspace`.
    """
    chosen = method_settings(settings)
    listener(Progress("preparing", 0))
    source, target = together(lambda: ordered(source, "source"), lambda: ordered(target, "target"))
    pairs, warnings = np.zeros((0, 2), np.int32), []
    if seeds is not None:
        resolved = resolve_links(_as_links(seeds), source, target, "seeds")
        pairs, warnings = resolved.pairs, list(resolved.warnings)
    task = Task(source, target, pairs, workspace)
    beliefs = find_method(chosen.method).load()(task, chosen, listener)
    listener(Progress("deciding", 0.97))
    sides = in_parallel(lambda side: answers(task, beliefs, side, chosen.top_k), SIDES)
    summary = summarise(sides[0], sides[1], task, beliefs, chosen)
    warnings += beliefs.warnings
    return Alignment(sides[0], sides[1], chosen, summary, warnings, task, beliefs)


def _as_links(seeds: Links | Iterable[tuple[str, str]]) -> Links:
    if isinstance(seeds, Links):
        return seeds
    rows = list(seeds)
    return Links(*(pa.array([row[i] for row in rows], pa.large_string()) for i in (0, 1)))


def warm_up() -> None:
    """Load the default method's kernels, compiling them if this is the first run."""
    from kgalign.evaluation.generator import generate

    task = generate(200)
    align(task.source, task.target, task.seeds)
