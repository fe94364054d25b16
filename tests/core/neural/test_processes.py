"""Training in two CPU processes, over gloo on the loopback."""

import numpy as np
import pytest
import torch

import kgalign
from kgalign.graph.resolve import resolve_links
from kgalign.neural import processes
from kgalign.neural.joint import joint_graph
from kgalign.neural.learning import learn
from kgalign.neural.settings import DualAmnSettings
from kgalign.neural.team import Team
from kgalign.neural.trainer import Trainer
from kgalign.task import Task
from tests.core.neural.copies import worn_copy

SETTINGS = DualAmnSettings(dimension=16, negatives=50, device="cpu", processes=2)


@pytest.fixture(scope="module")
def task():
    source, target, seeds, _ = worn_copy(400)
    return Task(source, target, resolve_links(seeds, source, target, "seeds").pairs)


@pytest.fixture
def started(monkeypatch):
    popen, children = processes.subprocess.Popen, []

    def start(*arguments, **options):
        children.append(popen(*arguments, **options))
        return children[-1]

    monkeypatch.setattr(processes.subprocess, "Popen", start)
    return children


def gradients_alone(trainer, pairs, number, rank):
    """What one of two members computes in an epoch of one step. Nothing is updated."""
    rows, weights = torch.zeros_like(trainer.table.vectors), []

    class Listening(Team):
        def mean(self, values):
            weights.append(values.clone())
            return values.zero_()

        def mean_rows(self, nodes, gradient):
            rows[nodes] = gradient
            return nodes[:0], gradient[:0]

    trainer.team = Listening(trainer.device, rank, 2)
    trainer.epoch(pairs, number)
    return rows, *weights


def test_a_step_of_two_processes_follows_their_mean_gradient_until_one_is_lost(task, started):
    graph = joint_graph(task)
    pairs = graph.pairs(task.seeds)
    trainer = Trainer(graph, SETTINGS, pairs)
    trainer.table.vectors *= 2  # As a checkpoint would, which only the first process reads.
    with processes.shared_training(trainer, pairs) as epoch:
        for number in range(2):
            alone = Trainer(graph, SETTINGS, pairs)
            for mine, theirs in zip(alone.state().values(), trainer.state().values(), strict=True):
                mine.copy_(theirs)
            both = zip(*(gradients_alone(alone, pairs, number, r) for r in (0, 1)), strict=True)
            rows, relations, *_, loss = ((first + second) / 2 for first, second in both)
            before = {name: value.clone() for name, value in trainer.state().items()}

            assert epoch(pairs, number, 0) == pytest.approx(loss.item(), rel=1e-4)
            for name, squares, gradient in (
                ("vectors", "squares", rows),
                ("model.relations", "squares.relations", relations),
            ):
                scale = (0.9 * before[squares] + 0.1 * gradient**2).sqrt() + 1e-7
                expected = before[name] - SETTINGS.learning_rate * gradient / scale
                assert np.isclose(trainer.state()[name], expected, atol=1e-4).mean() > 0.999
        started[0].kill()
        started[0].wait()
        with pytest.raises(OSError, match="pipe"):
            epoch(pairs, 2, 0)
    assert not torch.distributed.is_initialized()


def test_a_job_learns_in_two_processes_and_leaves_none(task, started):
    heard = []
    learn(task, SETTINGS.model_copy(update={"turns": 2, "epochs": 25}), heard.append)
    assert heard[-1].figures["validation_hits1"] > 0.4
    assert [child.poll() is None for child in started] == [False]


def test_more_processes_than_the_machine_has_are_refused(task, monkeypatch):
    monkeypatch.setattr(processes.os, "cpu_count", lambda: 2)
    with pytest.raises(kgalign.InputError, match="at most 2"):
        learn(task, SETTINGS.model_copy(update={"processes": 3}))
