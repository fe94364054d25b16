"""Two graphs in, an alignment out: the steps that every method shares."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from kgalign.alignment import Alignment
from kgalign.answer import SIDES
from kgalign.compute import first_compiled
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.ordering import ordered
from kgalign.graph.resolve import resolve_links
from kgalign.graph.stated_links import stated_links
from kgalign.matching.assignment import level_ties
from kgalign.matching.counterparts import within_supply
from kgalign.matching.decisions import obeying, with_decisions
from kgalign.matching.summarising import summarise
from kgalign.matching.verdicts import answers
from kgalign.methods.evidence import with_evidence
from kgalign.methods.registry import find_method, method_settings
from kgalign.progress import Listener, Progress, silent
from kgalign.review import Decision
from kgalign.signals.literals.identifiers import shared_iris
from kgalign.task import Pairs, Task
from kgalign.threads import in_parallel, together


def align(
    source: Graph,
    target: Graph,
    seeds: Links | Iterable[tuple[str, str]] | None = None,
    *,
    decisions: Iterable[Decision] = (),
    listener: Listener = silent,
    workspace: Path | None = None,
    **settings: Any,
) -> Alignment:
    """Find each entity's candidates in the other graph, and whether it has a counterpart at all.

    `seeds` are pairs of ids known to be the same thing, and `decisions` come from reviewing an
    earlier alignment. `settings` are `method` and that method's own, such as `top_k`. `listener`
    hears of progress. Methods that train keep their checkpoints and logs in `workspace`.
    """
    chosen = method_settings(settings)
    listener(Progress("preparing", 0))
    source, target = together(lambda: ordered(source, "source"), lambda: ordered(target, "target"))
    if first_compiled():
        from kgalign.warming import compile_all

        compile_all()
    pairs, warnings = np.zeros((0, 2), np.int32), []
    if seeds is not None and len(links := _as_links(seeds)):
        resolved = resolve_links(links, source, target, "seeds")
        pairs, warnings = resolved.pairs, list(resolved.warnings)
    task = Task(source, target, pairs, workspace)
    if decisions := list(decisions):
        task = with_decisions(task, decisions)
    if chosen.shared_ids != "ignore":
        task = _with_seeds(task, Pairs(*stated_links(source, target).T))
    if chosen.shared_ids == "same":
        task = _with_seeds(task, Pairs(*shared_iris(source, target)[:2]))
    beliefs = find_method(chosen.method).load()(task, chosen, listener)
    beliefs = replace(beliefs, probability=level_ties(beliefs.pairs, beliefs.probability))
    if task.reviewed:
        beliefs = obeying(beliefs, task.reviewed)
    beliefs = within_supply(task, beliefs)
    if not beliefs.evidence:
        beliefs = with_evidence(task, beliefs)
    listener(Progress("deciding", 0.97))
    sides = in_parallel(lambda side: answers(task, beliefs, side, chosen.top_k), SIDES)
    summary = summarise(sides[0], sides[1], task, beliefs, chosen)
    warnings += beliefs.warnings
    return Alignment(sides[0], sides[1], chosen, summary, warnings, task, beliefs)


def _with_seeds(task: Task, twins: Pairs) -> Task:
    """Make more pairs seeds, unless a seed or a decision says otherwise."""
    free = ~np.isin(twins.source, task.seeds[:, 0]) & ~np.isin(twins.target, task.seeds[:, 1])
    twins = twins[free & task.reviewed.allows(twins) if task.reviewed else free]
    seeds = np.concatenate([task.seeds, np.column_stack([twins.source, twins.target])])
    return replace(task, seeds=seeds[np.argsort(seeds[:, 0])])


def _as_links(seeds: Links | Iterable[tuple[str, str]]) -> Links:
    if isinstance(seeds, Links):
        return seeds
    if hasattr(seeds, "__arrow_c_stream__"):
        from kgalign.formats.reading import read_links

        return read_links(cast(Any, seeds), "seeds")
    return Links.of(seeds)
