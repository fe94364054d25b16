"""The scorer and evidence that a finished alignment is explained by.

The evidence is the kernels' working memory, so it is only ever a cache. Where an alignment has none
that this release can read, it is built again from the graphs, the settings and the answers.
"""

from threading import Lock
from weakref import WeakKeyDictionary

from kgalign.alignment import Alignment
from kgalign.flattening import built
from kgalign.matching.scorer import DERIVED_FEATURES, Scorer
from kgalign.methods.evidence import resume
from kgalign.signals.literals import evidence as literals
from kgalign.signals.registry import AllEvidence
from kgalign.signals.structure import signal as structure

MOST_REBUILT = 4
"""Rebuilt evidence stays in memory for this many alignments."""
_REBUILT = WeakKeyDictionary[Alignment, tuple[Scorer, AllEvidence]]()
_ONE_AT_A_TIME = Lock()


def scorer_and_evidence(alignment: Alignment) -> tuple[Scorer, AllEvidence]:
    beliefs = alignment.beliefs
    if beliefs.evidence:
        return built(Scorer, "scorer", beliefs.scorer), built(
            AllEvidence, "evidence", beliefs.evidence
        )
    with _ONE_AT_A_TIME:
        if alignment not in _REBUILT:
            for oldest in list(_REBUILT)[: 1 - MOST_REBUILT]:
                del _REBUILT[oldest]
            _REBUILT[alignment] = _rebuilt(alignment)
        return _REBUILT[alignment]


def _rebuilt(alignment: Alignment) -> tuple[Scorer, AllEvidence]:
    """A stored scorer is used if all of its features still exist, and otherwise the shipped one."""
    stored, known = (
        alignment.beliefs.scorer,
        {*structure.FEATURES, *literals.FEATURES, *DERIVED_FEATURES},
    )
    usable = stored and known.issuperset(stored["scorer.pairs.names"])
    scorer = built(Scorer, "scorer", stored) if usable else None
    matching = resume(alignment.task, alignment.beliefs, alignment.settings, scorer)
    return matching.scorer, matching.evidence
