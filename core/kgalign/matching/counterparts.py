"""Holding the expected number of counterparts to what the other graph has left to offer."""

from dataclasses import replace

import numpy as np

from kgalign.sorting import sums
from kgalign.task import Beliefs, Task


def within_supply(task: Task, beliefs: Beliefs) -> Beliefs:
    """Raise the chances of dangling, where more counterparts are hoped for than can exist.

    A counterpart that was not found must be one of the other graph's entities that are unmatched.
    """
    graphs, ends = (task.source, task.target), (beliefs.pairs.source, beliefs.pairs.target)
    chances, unmatched = [beliefs.source_dangling, beliefs.target_dangling], []
    for i, graph in enumerate(graphs):
        left = 1 - sums(ends[i], beliefs.probability, graph.nodes).clip(max=1)
        left[task.seeds[:, i]] = left[graph.entities :] = 0
        if task.reviewed:
            left[task.reviewed.dangling[task.reviewed.dangling[:, i] >= 0, i]] = 0
        unmatched.append(left)
    for i in (0, 1):
        hoped = (unmatched[i] * (1 - chances[i])).sum(dtype=np.float64)
        supply = unmatched[1 - i].sum(dtype=np.float64)
        if hoped > supply:
            chances[i] = 1 - (1 - chances[i]) * np.float32(supply / hoped)
    return replace(beliefs, source_dangling=chances[0], target_dangling=chances[1])
