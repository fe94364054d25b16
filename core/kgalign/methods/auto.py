"""The default method: `evidence`, and then `fused` where that pays."""

from dataclasses import replace
from pathlib import Path

from kgalign.matching.starting import Start
from kgalign.methods import evidence
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.methods.fused_settings import FusedSettings
from kgalign.progress import Listener, Progress
from kgalign.task import Beliefs, Task

LEAST_SURE = 2000
LEAST_DOUBT = 0.05
"""Of the belief in matches, the share in pairs below one half that is worth training for."""


def has_gpu() -> bool:
    """The driver's device file is looked for first, since importing torch takes seconds."""
    if not Path("/dev/nvidiactl").exists():
        return False
    import torch

    return torch.cuda.is_available()


def _against_training(task: Task, played: Start) -> str | None:
    probability = played.matching.probability
    if played.signals != ["structure"]:
        return "The graphs have names or values, which leave little for trained embeddings to add."
    if len(task.seeds) + (probability > 0.9).sum() < LEAST_SURE:
        return "There are too few sure matches to train embeddings on."
    if probability[probability < 0.5].sum() < LEAST_DOUBT * probability.sum():
        return "Too little is in doubt for trained embeddings to matter."
    if not has_gpu():
        return "There is no GPU, and on a CPU `fused` takes many times as long for a small gain."
    return None


def run(task: Task, settings: EvidenceSettings, listener: Listener) -> Beliefs:
    played = evidence.play(task, settings, listener)
    if reason := _against_training(task, played):
        beliefs = evidence.conclude(task, played)
    else:
        from kgalign.methods.fused import refine

        def nearly_done(progress: Progress) -> None:
            listener(replace(progress, fraction=0.95))

        reason = "Only structure is given, much is in doubt, and a GPU makes training cheap."
        try:
            beliefs = refine(task, played, FusedSettings(**dict(settings)), nearly_done)
        except RuntimeError as error:
            # A GPU that is full or misconfigured must not cost the user a finished alignment.
            beliefs, reason = (
                evidence.conclude(task, played),
                f"Training on the GPU failed: {error}",
            )
    return replace(beliefs, findings={**beliefs.findings, "reason": reason})
