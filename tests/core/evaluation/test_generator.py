import numpy as np

from kgalign.evaluation.damage import read_solved
from kgalign.evaluation.generator import generate
from tests.core.graphs import generated, triples_of


def test_a_seed_fixes_the_task():
    first, again, other = (triples_of(generate(300, seed).source) for seed in (4, 4, 5))
    assert first == again != other


def test_the_written_task_accounts_for_every_entity(tmp_path):
    generated().write(tmp_path)
    solved = read_solved(tmp_path)
    assert (solved.source.entities, solved.target.entities, len(solved.links)) == (2000, 2000, 800)
    assert solved.source_judged.all()
    assert solved.target_judged.all()


def test_degrees_have_a_heavy_tail_and_the_vocabularies_differ():
    source, target = generated().source, generated().target
    degree = np.bincount(source.triples[:, [0, 2]].ravel())
    assert degree.max() > 20 * np.median(degree)
    assert not {*source.relations.to_pylist()} & {*target.relations.to_pylist()}
