"""The evidence method: rounds of weighing neighbours, relations and literals."""

from dataclasses import replace

from kgalign.errors import InputError
from kgalign.explaining.keeping import keep
from kgalign.matching.findings import findings, relations
from kgalign.matching.schedule import schedule
from kgalign.matching.scorer import shipped_scorer
from kgalign.matching.starting import Start, start
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener, Progress
from kgalign.signals.structure.signal import Structure
from kgalign.task import Beliefs, Task


def run(task: Task, settings: EvidenceSettings, listener: Listener) -> Beliefs:
    return conclude(task, play(task, settings, listener))


def play(task: Task, settings: EvidenceSettings, listener: Listener) -> Start:
    begun = start(task, settings, listener)
    if not len(task.seeds) and not set(begun.signals) - {"structure"}:
        raise InputError(
            "There are no seeds, and the graphs have no names, values or IRIs in common to start"
            " from. Give a few known links, or add labels to both graphs.",
            part="seeds",
        )
    matching, scorer = begun.matching, shipped_scorer(begun.scorer)
    for number, (plan, done) in enumerate(schedule(matching, settings.rounds, settings.top_k), 1):
        listener(Progress("matching", 0.08 + 0.87 * done, {"round": number}))
        matching.play(scorer, plan)
        if plan.thorough or (number > 1 and not plan.optimism):
            matching.take_stock(scorer)
    return begun


def conclude(task: Task, played: Start) -> Beliefs:
    matching = played.matching
    found = findings(task, matching)
    doubts = (
        f"The evidence contradicts {(matching.seed_belief < 0.5).sum():,} of the seeds. They stay"
        " matched; the summary lists them."
    )
    return Beliefs(
        matching.pairs,
        matching.probability,
        matching.dangling[0],
        matching.dangling[1],
        evidence=keep(shipped_scorer(played.scorer).pairs, matching.evidence),
        findings={"method": "evidence", "signals": played.signals, **found},
        warnings=(doubts,) * bool(found["doubtful_seeds"]),
    )


def with_evidence(task: Task, beliefs: Beliefs) -> Beliefs:
    """Another method's beliefs, with what the structure says of its matches, to explain them by."""
    settings = EvidenceSettings(names=False, literals=False, shared_ids="ignore")
    begun = start(task, settings)
    begun.matching.adopt(beliefs.pairs, beliefs.probability)
    signal = begun.matching.signals["structure"]
    assert isinstance(signal, Structure)
    structure = signal.evidence(begun.matching.likely())
    found = {"relations": relations(task, structure), "signals": ["embeddings"]}
    evidence = keep(shipped_scorer(begun.scorer).pairs, {"structure": structure})
    return replace(beliefs, evidence=evidence, findings={**found, **beliefs.findings})
