"""A whole training run: held-out seeds, epochs, turns of iterative learning and checkpoints."""

from contextlib import ExitStack, closing

import numpy as np

from kgalign.arrays import Indices
from kgalign.errors import InputError
from kgalign.neural.calibration import calibrate
from kgalign.neural.comparing import Embedded, compare, merge_twins, probabilities
from kgalign.neural.joint import joint_graph
from kgalign.neural.journal import Journal, Position
from kgalign.neural.losses.transport import fading
from kgalign.neural.processes import shared_training
from kgalign.neural.settings import NeuralSettings
from kgalign.neural.trainer import Trainer
from kgalign.progress import Listener, Progress, silent
from kgalign.task import Task

HELD_OUT_RANGE = (40, 2_000)
RIVALS = 2_000
"""Other targets that a held-out seed must beat in the live validation."""
TURN_SEARCH_K = 20


def learn(
    task: Task,
    settings: NeuralSettings,
    listener: Listener = silent,
    extra_pairs: Indices | None = None,
) -> Embedded:
    """Train a model and embed both graphs. Progress runs from 0 to 1.

    `extra_pairs` are one-to-one rows of source node and target node to train on beside the seeds.
    """
    graph = joint_graph(task)
    seeds, held_out = hold_out(graph.pairs(task.seeds), settings)
    given = graph.pairs(np.zeros((0, 2), np.int32) if extra_pairs is None else extra_pairs)
    given = _apart(given, seeds)
    if not len(seeds) + len(given):
        raise InputError(
            f"The {settings.method} method learns from seeds, and there are none."
            " Give some known links, or use the `auto` method.",
            part="seeds",
        )
    known = np.concatenate([seeds, given])
    trainer = Trainer(graph, settings, known)

    def embedded(guesses: Indices) -> Embedded:
        result = Embedded(graph, trainer.embed(), seeds, held_out, guesses, trainer.device)
        if settings.initialisation != "names":
            merge_twins(result)
        return result

    turns = [settings.epochs] + [settings.turn_epochs] * (settings.turns - 1)
    schedule = [(turn, epoch) for turn, epochs in enumerate(turns) for epoch in range(epochs)]
    with closing(Journal(trainer, given)) as journal, ExitStack() as stack:
        position = journal.resume() or Position(0, given)
        train = stack.enter_context(shared_training(trainer, known))
        for number, (turn, epoch) in list(enumerate(schedule))[position.epochs :]:
            guesses = position.guesses
            if turn > 0 and epoch == 0:
                note = Progress("adding likely matches", number / len(schedule))
                likely = likely_matches(embedded(guesses), settings, listener, note)
                guesses = np.concatenate([given, _apart(likely, given)])
            weight = settings.transport_weight * fading(epoch, turns[turn])
            figures = {"loss": train(np.concatenate([seeds, guesses]), number, weight)}
            if len(held_out):
                figures["validation_hits1"] = validate(trainer, held_out, seeds)
            position = Position(number + 1, guesses)
            journal.record(position, figures, keep=epoch == turns[turn] - 1)
            figures |= {"epoch": number + 1, "turn": turn + 1}
            listener(Progress("training", (number + 1) / len(schedule), figures))
    return embedded(position.guesses)


def hold_out(seeds: Indices, settings: NeuralSettings) -> tuple[Indices, Indices]:
    """The seeds to train on, and the seeds to validate with."""
    count = int(np.clip(settings.validation_share * len(seeds), *HELD_OUT_RANGE))
    count = min(count, int(max(0.2, settings.validation_share) * len(seeds)))
    shuffled = np.random.default_rng(settings.random_seed).permutation(seeds)
    return shuffled[count:], shuffled[:count]


def validate(trainer: Trainer, held_out: Indices, seeds: Indices) -> float:
    """Plain Hits@1 of the held-out seeds, among their targets and a fixed sample of others."""
    task = trainer.graph.task
    drawn = np.random.default_rng(0).choice(
        task.target.entities, min(RIVALS, task.target.entities), replace=False
    )
    rivals = np.setdiff1d(drawn + task.source.nodes, np.concatenate([held_out, seeds]))
    embeddings = trainer.embed_some(np.concatenate([*held_out.T, rivals], dtype=np.int32))
    nearest = (embeddings[: len(held_out)] @ embeddings[len(held_out) :].T).argmax(dim=1)
    return float(np.mean(nearest.cpu().numpy() == np.arange(len(held_out))))


def likely_matches(
    embedded: Embedded, settings: NeuralSettings, listener: Listener, note: Progress
) -> Indices:
    """(pairs, 2) chosen afresh each turn, so that a wrong match can be dropped."""
    comparison = compare(embedded, TURN_SEARCH_K, settings, lambda done: listener(note))
    pairs, calibration = comparison.pairs, calibrate(embedded, comparison)
    probability = probabilities(embedded, pairs, calibration.log_odds) * calibration.trust
    return np.column_stack([pairs.source, pairs.target])[probability > settings.turn_probability]


def _apart(pairs: Indices, others: Indices) -> Indices:
    """The pairs that share no node with the others."""
    return pairs[~np.isin(pairs, others).any(axis=1)]
