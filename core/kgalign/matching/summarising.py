"""Summing up an alignment."""

import numpy as np

from kgalign.alignment import Answers
from kgalign.answer import ORIGINS, VERDICTS
from kgalign.settings import Settings
from kgalign.summary import Summary, VerdictCounts
from kgalign.task import Beliefs, Task


def _counts(answers: Answers) -> VerdictCounts:
    counts = np.bincount(answers.verdict, minlength=len(VERDICTS)).tolist()
    return VerdictCounts(entities=sum(counts), **dict(zip(VERDICTS, counts, strict=True)))


def summarise(
    source: Answers, target: Answers, task: Task, beliefs: Beliefs, settings: Settings
) -> Summary:
    predicted = source.origin == ORIGINS.index("predicted")
    matched = predicted & (source.verdict == VERDICTS.index("matched"))
    candidates = source.candidates["final"]
    right = float(candidates.probability[candidates.start[:-1][matched]].sum(dtype=np.float64))
    # Either side's count of entities with a counterpart estimates the same number.
    counterparts = min(
        float((1 - side.dangling_probability[side.origin == ORIGINS.index("predicted")]).sum())
        for side in (source, target)
    )
    return Summary(
        **{"method": settings.method, **beliefs.findings},
        seeds=len(task.seeds),
        source=_counts(source),
        target=_counts(target),
        expected_precision=round(right / matched.sum(), 4) if matched.any() else None,
        expected_recall=round(min(right / counterparts, 1), 4) if counterparts else None,
    )
