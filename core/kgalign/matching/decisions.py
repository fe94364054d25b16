"""Setting a task from the seeds and from what reviewers have decided."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from kgalign.arrays import Indices
from kgalign.errors import InputError
from kgalign.graph.resolve import find_entities
from kgalign.graph.text import text
from kgalign.review import Decision
from kgalign.task import Beliefs, Pairs, Reviewed, Task


def _rows(task: Task, decisions: Iterable[Decision], kind: str) -> Indices:
    """(decisions, 2) entities, or -1 where a decision names none."""
    chosen = [each for each in decisions if each.decision == kind]
    rows = np.full((len(chosen), 2), -1, np.int32)
    for column, (side, graph) in enumerate((("source", task.source), ("target", task.target))):
        named = {
            row: id_ for row, each in enumerate(chosen) if (id_ := getattr(each, side)) is not None
        }
        rows[list(named), column] = found = find_entities(text(named.values()), graph)
        if (found < 0).any():
            unknown = list(named.values())[found.argmin()]
            raise InputError(f"The {side} has no entity {unknown!r}.", part="decisions")
    return np.unique(rows, axis=0)


def with_decisions(task: Task, decisions: Sequence[Decision]) -> Task:
    """Accepted pairs join the seeds."""
    accepted, rejected, dangling = (
        _rows(task, decisions, kind) for kind in ("accept", "reject", "dangling")
    )
    seeds = np.unique(np.concatenate([task.seeds, accepted]), axis=0)
    reviewed = Reviewed(accepted[~np.isin(accepted[:, 0], task.seeds[:, 0])], rejected, dangling)
    task = replace(task, seeds=seeds, reviewed=reviewed)
    clash = ~reviewed.allows(Pairs(*seeds.T))
    for column in seeds.T:
        clash |= np.bincount(column)[column] > 1
    if clash.any():
        source, target = seeds[clash.argmax()]
        raise InputError(
            f"The link of {task.source.ids[source].as_py()!r} and "
            f"{task.target.ids[target].as_py()!r} contradicts a seed or another decision.",
            part="decisions",
        )
    return task


def obeying(beliefs: Beliefs, reviewed: Reviewed) -> Beliefs:
    """Whatever the method made of the decisions, its conclusions agree with them."""
    rows = reviewed.allows(beliefs.pairs)
    chances = beliefs.source_dangling.copy(), beliefs.target_dangling.copy()
    for chance, nodes in zip(chances, reviewed.dangling.T, strict=True):
        chance[nodes[nodes >= 0]] = 1
    return replace(
        beliefs,
        pairs=beliefs.pairs[rows],
        probability=beliefs.probability[rows],
        scores={ranking: score[rows] for ranking, score in beliefs.scores.items()},
        source_dangling=chances[0],
        target_dangling=chances[1],
    )
