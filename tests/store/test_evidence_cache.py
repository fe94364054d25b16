"""A stored job is explained with or without the cache of its kernels' arrays."""

import pytest

from kgalign.evaluation.metrics import measure
from kgalign.store import array_file
from kgalign.store.blobs import BlobStore
from kgalign.store.problems import ProblemError
from kgalign.store.results import evidence_cache
from kgalign.store.results.result import Result
from kgalign.store.results.writing import write_result
from tests.core.graphs import align, table
from tests.core.test_tables import PERSON, people, with_slips


@pytest.fixture(scope="module")
def alignment():
    source, target = people(200), with_slips(people(150)) + people(30, 9)
    return align(table("s", PERSON, source), table("t", PERSON, target), ignore="sex")


def saved(alignment, folder):
    blobs = BlobStore(str(folder), folder)
    write_result(blobs, "jobs/j/1", alignment, measure(alignment, None))
    return blobs


def test_the_cache_gives_the_explanations_of_the_job_itself(alignment, tmp_path):
    stored = Result(saved(alignment, tmp_path), "j", 1).with_evidence()
    assert stored.explain("s1", "t1") == alignment.explain("s1", "t1")


@pytest.mark.parametrize("cache", ["deleted", "of other code"])
def test_evidence_is_rebuilt_by_the_stored_settings(alignment, cache, tmp_path, monkeypatch):
    blobs = saved(alignment, tmp_path)
    if cache == "deleted":
        blobs.fetch(f"jobs/j/1/{evidence_cache.EVIDENCE_FILE}").unlink()
    else:
        monkeypatch.setattr(evidence_cache, "_code_digest", lambda: "other")
    stored = Result(blobs, "j", 1).with_evidence()
    assert not stored.beliefs.evidence
    now, then = (each.explain("s1", "t1") for each in (stored, alignment))
    assert now.probability == then.probability
    weights = [{v.source_path[0]: v.weight for v in each.values} for each in (now, then)]
    assert weights[0] == pytest.approx(weights[1], abs=0.1)
    assert "sex" not in weights[0]


def test_a_newer_format_is_refused(alignment, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(array_file, "FORMAT", array_file.FORMAT + 1)
        blobs = saved(alignment, tmp_path)
    with pytest.raises(ProblemError, match="newer release"):
        Result(blobs, "j", 1)
