from dataclasses import replace

import numpy as np
import pytest
import torch

from kgalign.errors import InputError
from kgalign.graph.text import text
from kgalign.neural import names
from kgalign.neural.settings import WogclSettings

SETTINGS = WogclSettings(initialisation="names")


def test_equal_names_start_equal_and_the_unnamed_stay_as_they_were(task, monkeypatch, random):
    def labelled(graph):
        return replace(graph, labels=text([None, *map(str, range(1, graph.nodes))]))

    monkeypatch.setattr(
        names, "encode", lambda texts, *_: random.random((len(texts), 24), np.float32)
    )
    named = replace(task, source=labelled(task.source), target=labelled(task.target))
    vectors = torch.zeros(task.source.nodes + task.target.nodes, 16)
    names.start_from_names(vectors, named, SETTINGS)
    source, target = vectors[:50], vectors[task.source.nodes :][:50]
    assert (source[1:] @ target.T).argmax(1).tolist() == list(range(1, 50))
    assert not source[0].any()


def test_graphs_without_labels_are_refused(task):
    with pytest.raises(InputError, match="labels in both"):
        names.start_from_names(torch.zeros(1, 4), task, SETTINGS)


def test_a_job_can_choose_only_an_encoder_that_the_operator_lists(monkeypatch):
    monkeypatch.setenv("KGALIGN_NAME_ENCODERS", "labse=sentence-transformers/LaBSE")
    with pytest.raises(InputError, match="choose from default, labse"):
        names.encode(["a"], "someone/model", "cpu")
