from dataclasses import replace

import numpy as np
import pytest
import torch

from kgalign.graph.resolve import resolve_links
from kgalign.neural import journal
from kgalign.neural.comparing import compare
from kgalign.neural.learning import learn
from kgalign.neural.settings import RreaSettings, WogclSettings
from kgalign.neural.trainer import Trainer
from kgalign.search.pagerank import higher_order_similarity, page_ranks
from kgalign.task import Reviewed, Task
from tests.core.neural.copies import worn_copy

SETTINGS = WogclSettings(dimension=16, epochs=4, turns=2, turn_epochs=3, device="cpu")


class Interrupted(Exception):
    pass


def epochs_run(task, settings=SETTINGS, stop_after=None):
    epochs = []

    def listen(progress):
        if progress.stage == "training":
            assert {"loss", "validation_hits1"} <= set(progress.figures)
            epochs.append(progress.figures["epoch"])
            if epochs[-1] == stop_after:
                raise Interrupted

    return learn(task, settings, listen).embeddings, epochs


@pytest.mark.parametrize("stop_after", [2, 4, 5])
def test_a_retry_resumes_and_ends_as_if_never_stopped(task, tmp_path, monkeypatch, stop_after):
    monkeypatch.setattr(journal, "CHECKPOINT_SECONDS", 0)
    kept = replace(task, workspace=tmp_path)
    with pytest.raises(Interrupted):
        epochs_run(kept, stop_after=stop_after)
    resumed, epochs = epochs_run(kept)
    assert epochs == list(range(stop_after + 1, 8))
    assert torch.equal(resumed, epochs_run(task)[0])
    logs = b"".join(log.read_bytes() for log in tmp_path.glob("tensorboard/*/events.out.tfevents*"))
    assert b"validation_hits1" in logs


def test_a_checkpoint_that_is_damaged_or_of_other_settings_is_not_used(task, tmp_path):
    kept = replace(task, workspace=tmp_path)
    epochs_run(kept)
    (checkpoint,) = tmp_path.glob("checkpoint-*")
    assert epochs_run(kept, SETTINGS.model_copy(update={"dropout": 0.1}))[1][0] == 1
    checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    assert epochs_run(kept)[1][0] == 1


def test_extra_pairs_are_trained_on_and_held_out_seeds_are_not(task):
    settings = WogclSettings(dimension=32, turns=1, epochs=25, device="cpu")
    free = [np.setdiff1d(np.arange(100, dtype=np.int32), task.seeds[:, i])[:20] for i in (0, 1)]
    embedded = learn(task, settings, extra_pairs=np.column_stack(free))
    plain = learn(task, settings)
    with_extra, without = (
        (e.source[free[0]] * e.target[free[1]]).sum(1) for e in (embedded, plain)
    )
    assert with_extra.mean() > without.mean() + 0.1
    assert len(embedded.held_out)
    assert not np.isin(embedded.held_out, embedded.seeds).any()


def test_the_transport_loss_is_added_with_its_weight_as_in_equation_19(graph):
    seeds = graph.pairs(graph.task.seeds)
    none, once, twice = (Trainer(graph, SETTINGS, seeds).epoch(seeds, 0, w) for w in (0, 1, 2))
    assert once > none
    assert twice - none == pytest.approx(2 * (once - none), abs=1e-3)


def test_another_model_can_use_wogcls_parts_and_never_trains_on_a_rejected_pair():
    source, target, seeds, _ = worn_copy(400)
    task = Task(source, target, resolve_links(seeds, source, target, "seeds").pairs)
    parts = {"loss": "contrastive", "transport_weight": 0.3, "higher_order_weight": 0.5, "turns": 2}
    settings = RreaSettings(dimension=16, epochs=8, turn_epochs=1, device="cpu", **parts)
    embedded = learn(task, settings)
    guesses = embedded.guesses - np.int32([0, source.nodes])
    assert len(guesses) > 10

    # Equation 23.
    found = compare(embedded, 5, settings)
    known = np.concatenate([embedded.seeds, embedded.guesses])
    ranks = page_ranks(embedded.graph, known, settings.stop_probability)
    ends = found.pairs.source, found.pairs.target
    cosine = (embedded.embeddings[ends[0]] * embedded.embeddings[ends[1]]).sum(1).numpy()
    expected = cosine + 0.5 * higher_order_similarity(ranks, *ends)
    assert found.similarity == pytest.approx(expected, abs=1e-5)

    reviewed = Reviewed(accepted=guesses[:0], rejected=guesses[:10], dangling=guesses[:0])
    again = learn(replace(task, reviewed=reviewed), settings).guesses
    assert not set(map(tuple, again)) & set(map(tuple, embedded.guesses[:10]))


def test_training_leaves_the_callers_random_state_alone(task):
    before = torch.get_rng_state()
    learn(task, SETTINGS)
    assert torch.equal(before, torch.get_rng_state())
