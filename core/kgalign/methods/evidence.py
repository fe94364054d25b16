"""The evidence method: rounds of weighing neighbours, relations and literals."""

from dataclasses import replace

from kgalign.errors import InputError
from kgalign.flattening import flat
from kgalign.matching.findings import findings, relations
from kgalign.matching.rounds import Matching
from kgalign.matching.schedule import schedule
from kgalign.matching.scorer import Scorer
from kgalign.matching.starting import Start, start
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener, Progress
from kgalign.settings import Settings
from kgalign.task import Beliefs, Task

STRUCTURE_ALONE = EvidenceSettings(names=False, literals=False, shared_ids="ignore")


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
    matching = begun.matching
    for number, (plan, done) in enumerate(schedule(matching, settings.rounds, settings.top_k), 1):
        listener(Progress("matching", 0.08 + 0.87 * done, {"round": number}))
        matching.play(plan)
        if plan.thorough or (number > 1 and not plan.optimism):
            matching.take_stock()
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
        scorer=flat("scorer", matching.scorer),
        evidence=flat("evidence", matching.evidence),
        findings={"method": "evidence", "signals": played.signals, **found},
        warnings=(doubts,) * bool(found["doubtful_seeds"]),
    )


def resume(
    task: Task, beliefs: Beliefs, settings: Settings, scorer: Scorer | None = None
) -> Matching:
    """Build the evidence for beliefs that were reached earlier, or by a method that has none.

    The sentence encoder is left out, since that would take far longer than all the rest.
    """
    own = settings if isinstance(settings, EvidenceSettings) else STRUCTURE_ALONE
    matching = start(
        task, own.model_copy(update={"name_meanings": "never"}), scorer=scorer
    ).matching
    matching.resume(beliefs)
    return matching


def with_evidence(task: Task, beliefs: Beliefs) -> Beliefs:
    """Another method's beliefs, with what the structure says of its matches, to explain them by."""
    matching = resume(task, beliefs, STRUCTURE_ALONE)
    found = {"relations": relations(task, matching.evidence.structure), "signals": ["embeddings"]}
    return replace(
        beliefs,
        scorer=flat("scorer", matching.scorer),
        evidence=flat("evidence", matching.evidence),
        findings={**found, **beliefs.findings},
    )
