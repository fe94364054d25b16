import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from kgalign.store import database, queue, tables
from kgalign.store.jobs import NewGraph, Submission, cancel_job, delete_job, submit_job
from kgalign.store.problems import ProblemError, problem
from kgalign.store.references import new_folders
from kgalign.store.rows import find
from kgalign.store.trash import empty_trash
from kgalign.store.uploads import Upload, stored_name, storing


def submit(store, owner="ada", key=None):
    uploads = [Upload(side, "g.tsv", io.BytesIO(side.encode())) for side in ("source", "target")]
    with storing(store, uploads, lambda *_: None) as files:
        graphs = {file.part: NewGraph([file], {}) for file in files}
        return submit_job(store, owner, Submission(graphs, [], {}, key))["id"]


def row(store, job, owner="ada"):
    with store.database.reading() as connection:
        return find(connection, tables.jobs, owner, job)


def lapse(store):
    with store.database.writing() as connection:
        connection.execute(update(tables.queue).values(leased_until=0))
    queue.reap(store)


def blobs(store):
    return sorted(p for p in (store.deployment.data_dir / "storage").rglob("*") if p.is_file())


def test_one_of_many_workers_claims_a_job(store):
    job = submit(store)
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: queue.claim_work(store, job), range(8)))
    assert [claim.attempt for claim in claims if claim] == [1]
    assert queue.waiting(store) == []


def test_a_live_lease_is_left_alone(store):
    claim = queue.claim_work(store, submit(store))
    queue.reap(store)
    assert queue.is_held(store, claim)


def test_a_worker_that_wakes_after_its_lease_can_write_nothing(store):
    job = submit(store)
    late = queue.claim_work(store, job)
    lapse(store)
    with pytest.raises(queue.ClaimLostError):
        queue.beat(store, late)
    assert queue.claim_work(store, job).attempt == 2
    with pytest.raises(queue.ClaimLostError):
        queue.fail(store, late, problem(500, "Too late."))
    assert row(store, job)["state"] == "running"


def test_a_worker_that_hangs_in_a_transaction_blocks_no_one_for_long(store, monkeypatch):
    if store.database.sqlite:
        pytest.skip("SQLite cannot end another process's transaction.")
    claim = queue.claim_work(store, submit(store))
    monkeypatch.setattr(database, "STALLED_SECONDS", 0.5)
    with pytest.raises(database.UNAVAILABLE), queue.fenced(store, claim):
        second = submit(store)
    assert queue.waiting(store) == [second]


def test_the_third_lapse_fails_the_job_but_handing_back_is_free(store):
    job = submit(store)
    for _ in range(4):
        queue.hand_back(store, queue.claim_work(store, job))
    states = []
    for _ in range(3):
        queue.claim_work(store, job)
        lapse(store)
        states.append(row(store, job)["state"])
    assert states == ["queued", "queued", "failed"]
    assert "stopped answering" in row(store, job)["error"]["detail"]


def test_graphs_of_a_job_that_never_ran_are_read_all_the_same(store):
    job = submit(store)
    queue.enqueue_unread_graphs(store)
    assert queue.waiting(store) == [job]
    cancelled = cancel_job(store, "ada", job)
    queue.enqueue_unread_graphs(store)
    assert queue.waiting(store) == [cancelled["source_id"], cancelled["target_id"]]


def test_simultaneous_repeats_of_a_request_make_one_job(store):
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: submit(store, key="once"), range(6)))) == 1
    assert len(blobs(store)) == 2


def test_a_blob_goes_with_its_last_reference(store):
    first, second = submit(store), submit(store)
    shared = blobs(store)
    delete_job(store, "ada", first)
    assert len(shared) == 2
    assert blobs(store) == shared
    delete_job(store, "ada", second)
    assert blobs(store) == []


def test_deleting_while_the_same_files_are_submitted_loses_none(store):
    def churn(_):
        delete_job(store, "ada", submit(store))
        return submit(store)

    with ThreadPoolExecutor(4) as pool:
        for job in pool.map(churn, range(8)):
            delete_job(store, "ada", job)
    submit(store)
    assert sorted(path.read_bytes() for path in blobs(store)) == [b"source", b"target"]


def test_owners_share_nothing(store):
    job = submit(store, key="same")
    assert submit(store, "grace", key="same") != job
    assert len(blobs(store)) == 4
    with pytest.raises(ProblemError, match="There is no job"):
        delete_job(store, "grace", job)


def test_an_upload_abandoned_by_a_crash_is_collected(store):
    never_left = new_folders(store, 1)
    store.blobs.new(f"{never_left.__enter__()[0]}/half.tsv").write_text("half")
    empty_trash(store)
    assert len(blobs(store)) == 1
    with store.database.writing() as connection:
        connection.execute(update(tables.trash).values(due=0))
    empty_trash(store)
    assert blobs(store) == []


def test_an_owner_may_queue_only_so_much(store):
    store.deployment.max_queued = 1
    submit(store)
    with pytest.raises(ProblemError, match="limit of 1"):
        submit(store)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("../../a b.ttl.gz", "a_b.ttl.gz"),
        ("C:\\data\\图.csv", "图.csv"),
        ("..", "file"),
        ("é" * 300 + ".nt", "é" * 98 + ".nt"),
    ],
)
def test_a_file_name_is_only_a_hint(name, stored):
    assert stored_name(name) == stored
