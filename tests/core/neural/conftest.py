import numpy as np
import pytest

from kgalign.evaluation.generator import generate
from kgalign.graph.resolve import resolve_links
from kgalign.neural.joint import joint_graph
from kgalign.task import Task


@pytest.fixture(scope="session")
def task():
    made = generate(300)
    seeds = resolve_links(made.seeds, made.source, made.target, "seeds").pairs
    return Task(made.source, made.target, seeds)


@pytest.fixture(scope="session")
def graph(task):
    return joint_graph(task)


@pytest.fixture
def random():
    return np.random.default_rng(0)
