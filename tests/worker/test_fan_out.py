"""One job on several workers."""

import os
import re
import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sqlalchemy import insert

from kgalign import align, read_graph, sharding
from kgalign.evaluation.generator import generate
from kgalign.matching import scoring
from kgalign.search import neighbours
from kgalign.search.settings import SearchSettings
from kgalign.shipped import EXAMPLE
from kgalign.signals.structure import proposals
from kgalign.store import shards, tables
from kgalign.store.queue import Claim, enqueue
from kgalign.store.trash import empty_trash
from kgalign.store.workers import Worker, announce
from kgalign_worker import helping, offering, parcels
from tests.api.servers import eventually
from tests.api.services import Service

JOB = "0" * 32


@pytest.fixture(scope="module")
def cluster(postgres, redis, tmp_path_factory):
    servers = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
    with Service(tmp_path_factory.mktemp("cluster"), lease_seconds=6, **servers) as service:
        yield service


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    generate(20_000).write(folder := tmp_path_factory.mktemp("task"))
    paths = {part: next(folder.glob(f"{part}.*")) for part in ("source", "target", "seeds")}
    return {part: (path.name, path.read_bytes()) for part, path in paths.items()}


def counts(service, job):
    """Of shards offered, done by others and redone."""
    text = "".join((service.folder / f"{name}.log").read_text() for name in ("worker", "second"))
    found = re.search(rf"job {job}: of (\d+) shards, other workers did (\d+), and (\d+)", text)
    return tuple(map(int, found.groups())) if found else (0, 0, 0)


def result(service, job):
    assert (service.finished(job)["state"], service.finished(job)["attempt"]) == ("succeeded", 1)
    folder = service.storage / "jobs" / job / "1"
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_workers_together_give_a_lone_workers_bytes_even_if_one_is_killed(cluster, files):
    def left_behind():
        return [root for root, _, names in os.walk(cluster.folder) if "/shards" in root and names]

    lone = cluster.submit(files)
    expected = result(cluster, lone)
    cluster.start("second")
    assert expected
    assert counts(cluster, lone) == (0, 0, 0)

    def is_helped():
        job = cluster.submit(files)
        assert result(cluster, job) == expected
        return counts(cluster, job)[1]

    eventually(is_helped)
    with cluster.holding(".pieces") as holder:
        job = cluster.submit(files)
        os.kill(holder(), signal.SIGKILL)
    assert result(cluster, job) == expected
    assert counts(cluster, job)[2] >= 1

    with cluster.holding("/given") as holder:
        job = cluster.submit(files)
        holder()
        assert left_behind()
        assert cluster.http.delete(f"/jobs/{job}").status_code == 204
    eventually(lambda: not left_behind(), 30)


@pytest.fixture
def claim(store):
    """Of a running job, beside a worker that seems idle."""
    work = {"id": JOB, "kind": "job", "owner": "default", "attempt": 1}
    with store.database.writing() as connection:
        held = {"failures": 0, "device": "cpu", "leased_until": time.time() + 600}
        connection.execute(insert(tables.queue).values(work | held))
    for name in "ab":
        announce(store, Worker(name, ["cpu"], 1))
    return Claim(**work)


@pytest.fixture
def helper_does_all(store, claim, monkeypatch):
    """A helper takes every shard as soon as it is published. Gives the offers."""
    offers, publish, take_back = [], shards.publish, shards.take_back
    done = threading.Condition()

    def publish_and_help(store, offer):
        publish(store, offer)
        try:
            helping.Helper(store, JOB, ["cpu"])._work_on(offer)
        finally:
            with done:
                offers.append(offer)
                done.notify_all()

    def take_back_late(store, offer, first):
        with done:
            assert done.wait_for(lambda: offer in offers, 60)
        assert not take_back(store, offer, first)
        return False

    monkeypatch.setattr(shards, "publish", publish_and_help)
    monkeypatch.setattr(shards, "take_back", take_back_late)
    return offers


def on_sqlite(test):
    return pytest.mark.parametrize("empty_store", ["sqlite"], indirect=True)(test)


def search(limit=10_000):
    queries, keys = np.random.default_rng(0).standard_normal((2, 2400, 16), np.float32)
    settings = SearchSettings(shard_size=700, exact_search_limit=limit, search_recall=0.6)
    found = neighbours.nearest(queries, keys, 10, settings.model_copy(update={"device": "cpu"}))
    return found.row.tobytes(), found.score.tobytes(), found.recall


@pytest.mark.parametrize("limit", [10_000, 100], ids=["exact", "approximate"])
def test_a_shared_search_equals_a_lone_one(store, claim, helper_does_all, monkeypatch, limit):
    monkeypatch.setattr(neighbours, "QUERIES", 1000)
    with offering.offering(store, claim, lambda workers: None):
        shared = search(limit)
    assert (len(helper_does_all), shared) == (1, search(limit))
    empty_trash(store)
    assert not store.blobs.fetch(f"jobs/{JOB}/1/shards").exists()


@on_sqlite
def test_literal_evidence_travels_whole(store, claim, helper_does_all, monkeypatch):
    monkeypatch.setattr(scoring, "SHARD", 37)
    monkeypatch.setattr(proposals, "SHARD", 11)
    monkeypatch.setattr(offering, "SHARDS_PER_WORKER", 2)
    graphs = [read_graph(next(EXAMPLE.glob(f"{side}.*"))) for side in ("source", "target")]
    alone = align(*graphs, name_meanings="never").beliefs
    with offering.offering(store, claim, lambda workers: None):
        shared = align(*graphs, name_meanings="never").beliefs
    assert helper_does_all
    assert "evidence.literals.context" in shared.evidence
    assert_array_equal(shared.probability, alone.probability)


@on_sqlite
@pytest.mark.parametrize("full", [False, True], ids=["nobody comes", "the disk is full"])
def test_a_job_that_gets_no_help_does_its_own_shards(store, claim, monkeypatch, full):
    def refuse(*_):
        raise OSError("No space left on device")

    if full:
        monkeypatch.setattr(parcels, "write_arrays", refuse)
    invited = []
    with offering.offering(store, claim, invited.append):
        shared = search()
    assert (invited, shared) == ([1], search())


@on_sqlite
def test_an_array_is_sent_again_only_if_it_changed_and_goes_when_let_go(store):
    sender, offers = parcels.Sender(store.blobs), [shards.Offer(id_, JOB, 1) for id_ in "abc"]
    queries, keys = np.ones((9, 4), np.float32), np.ones((50_000, 4), np.float32)
    given = neighbours.Search(queries, keys, 1, len(keys), True, 1.0, False)
    for offer in offers:
        keys[7] += offer.id == "c"
        sender.send(offer, neighbours.searched, given)
    paths = [store.blobs.fetch(offer.given) for offer in offers]
    assert [path.stat().st_size > keys.nbytes for path in paths] == [True, False, True]
    best = [next(parcels.receive(store.blobs, offer)(0, 1))[0].max() for offer in offers]
    assert best == [4, 4, 8]
    del given, keys
    sender.tidy()
    assert [path.exists() for path in paths] == [True, False, False]


def test_a_helper_gives_way_to_work_in_its_own_queues(store, claim):
    with store.database.writing() as connection:
        enqueue(connection, "job", "default", "1" * 32, "cuda")
    assert [shards.may_help(store, JOB, [name]) for name in ("cpu", "gpu")] == [True, False]
    assert not shards.may_help(store, "1" * 32, ["cpu"])


def test_only_a_worker_that_rounds_alike_sees_the_shards(store, claim):
    offer = shards.Offer("a", JOB, 1)
    shards.add(store, claim, offer, "one", [(1, 2), (2, 3)])
    assert shards.open_offer(store, JOB, "one") is None
    shards.publish(store, offer)
    assert [shards.open_offer(store, JOB, build) for build in ("one", "other")] == [offer, None]


def test_stored_arrays_cannot_name_other_code():
    with pytest.raises(LookupError):
        sharding.prepared("os:getcwd", {})
