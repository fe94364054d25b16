"""Summing up an alignment."""

import numpy as np

from kgalign.alignment import Answers
from kgalign.answer import ORIGINS, VERDICTS
from kgalign.settings import Settings
from kgalign.summary import Summary, VerdictCounts
from kgalign.task import Beliefs, Task

LITTLE = 0.05
"""Matching less than this share of the smaller graph's other entities calls for a reason."""
UNEXPLAINED = "Little was matched. The graphs may be unrelated, or the seeds wrong or too few."


def _counts(answers: Answers) -> VerdictCounts:
    counts = np.bincount(answers.verdict, minlength=len(VERDICTS)).tolist()
    return VerdictCounts(
        entities=sum(counts),
        with_counterpart=round(float((1 - answers.dangling_probability).sum(dtype=np.float64))),
        **dict(zip(VERDICTS, counts, strict=True)),
    )


def summarise(
    source: Answers, target: Answers, task: Task, beliefs: Beliefs, settings: Settings
) -> Summary:
    predicted = source.origin == ORIGINS.index("predicted")
    matched = predicted & (source.verdict == VERDICTS.index("matched"))
    candidates, counts = source.candidates["final"], (_counts(source), _counts(target))
    right = float(candidates.probability[candidates.start[:-1][matched]].sum(dtype=np.float64))
    # Either side's count of entities with a counterpart estimates the same number.
    to_find = min(side.with_counterpart for side in counts) - len(task.seeds)
    findings = {"method": settings.method, **beliefs.findings}
    if matched.sum() >= LITTLE * (min(side.entities for side in counts) - len(task.seeds)):
        findings["diagnosis"] = None
    else:
        findings.setdefault("diagnosis", UNEXPLAINED)
    return Summary(
        **findings,
        seeds=len(task.seeds),
        source=counts[0],
        target=counts[1],
        expected_precision=round(right / matched.sum(), 4) if matched.any() else None,
        expected_recall=round(min(right / to_find, 1), 4) if to_find > 0 else None,
    )
