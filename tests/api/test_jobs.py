import io

import numpy as np
import pytest

import kgalign
from kgalign.formats.exports import EXPORTS, ExportInput, ExportOptions, export
from kgalign.shipped import EXAMPLE
from tests.api.servers import eventually
from tests.api.services import ATLAS, FILES, is_gone, problem


@pytest.fixture(scope="module")
def alignment():
    graphs = (kgalign.read_graph(EXAMPLE / f"{side}.ttl") for side in ("source", "target"))
    return kgalign.align(*graphs, kgalign.read_links(EXAMPLE / "seeds.tsv"), top_k=4)


def test_a_job_gives_the_librarys_answers(service, alignment):
    reply = service.post(config={"top_k": 4})
    assert (reply.status_code, reply.json()["state"]) == (202, "queued")
    job = service.get(reply.headers["Location"], wait=180)
    assert job["state"] == "succeeded"
    assert job["config"].items() >= {"method": "auto", "top_k": 4, "random_seed": 0}.items()
    assert job["summary"] == alignment.summary.model_dump(mode="json")
    assert job["metrics"]["hits1"] > 0.8
    assert "dangling_f1" in job["metrics"]
    page = service.get(f"/jobs/{job['id']}/alignments", limit=1000)
    assert sorted(map(str, alignment)) == sorted(str(kgalign.Answer(**a)) for a in page["items"])
    answer = service.get(f"/alignments/{ATLAS}Rhine")
    assert (answer["job"], answer["outcome"]) == (job["id"], "right")
    assert answer["candidates"][0]["label"] == "Rhin"


def test_exports_are_the_librarys(service, alignment):
    job = service.run(config={"top_k": 4})["id"]
    graphs = alignment.source.graph, alignment.target.graph
    options = {"min_probability": 0.2, "side": "source"}
    for name, kind in EXPORTS.items():
        reply = service.http.get(f"/jobs/{job}/export", params={"format": name, **options})
        assert (reply.status_code, reply.headers["content-type"]) == (200, kind.media_type)
        if name != "neo4j":
            pieces = export(
                name, ExportInput(alignment.batches, lambda: graphs), ExportOptions(**options)
            )
            assert reply.content == b"".join(pieces)
    refusal = problem(service.http.get(f"/jobs/{job}/export?format=link"), 422)
    assert "Did you mean 'links'" in refusal["detail"]


def test_events_tell_the_whole_story_and_resume(service):
    job = service.submit(config={"method": "scripted"})
    events = service.events(job)
    assert [event["state"] for event in events] == [
        "queued",
        *["running"] * (len(events) - 2),
        "succeeded",
    ]
    assert [event["fraction"] for event in events] == sorted(event["fraction"] for event in events)
    assert any("pid" in event["figures"] for event in events)
    assert service.events(job, **{"Last-Event-ID": "2"}) == events[2:]
    after_all = {"Last-Event-ID": str(len(events))}
    assert service.http.get(f"/jobs/{job}/events", headers=after_all).status_code == 204


def test_rankings_and_artifacts_are_kept(service):
    job = service.run(config={"method": "scripted"})
    path = f"/jobs/{job['id']}"
    assert set(job["rankings"]) == {"final", "plain"}
    assert service.get(path, ranking="plain")["metrics"]["hits1"] < job["metrics"]["hits1"]
    missed = {
        ranking: service.get(f"{path}/alignments", ranking=ranking, outcome="right", limit=1000)
        for ranking in job["rankings"]
    }
    assert len(missed["plain"]["items"]) < len(missed["final"]["items"])
    for route in ("", "/alignments", "/export"):
        assert (
            problem(service.http.get(f"{path}{route}?ranking=normalised"), 422)["part"] == "ranking"
        )
    names = [artifact["name"] for artifact in job["artifacts"]]
    assert (names[0], names[-1]) == ("source_embeddings.npy", "workspace/logs/starts.txt")
    embeddings = np.load(io.BytesIO(service.http.get(f"{path}/artifacts/{names[0]}").content))
    assert embeddings[1].tolist() == [2, 3]
    problem(service.http.get(f"{path}/artifacts/alignment.arrow"), 404)


def test_an_idempotency_key_makes_one_job(service):
    key = {"Idempotency-Key": "march"}
    job = service.submit(headers=key)
    assert service.submit(headers=key) == job
    assert problem(service.post(config={"top_k": 3}, headers=key), 422)["part"] == "Idempotency-Key"
    assert [item["id"] for item in service.get("/jobs")["items"]] == [job]


def test_cancelling_stops_the_process_and_frees_the_worker(service, tmp_path):
    running, pid = service.held(tmp_path / "never")
    queued, last = service.submit(), service.submit()
    assert service.http.get(f"/jobs/{running}").headers["Retry-After"] == "1"
    problem(service.http.get(f"/jobs/{running}/alignments"), 409)
    for job in (queued, running, running):
        assert service.http.post(f"/jobs/{job}/cancel").json()["state"] == "cancelled"
    assert service.finished(last)["state"] == "succeeded"
    assert is_gone(pid)
    assert service.finished(queued)["attempt"] == 0
    problem(service.http.post(f"/jobs/{last}/cancel"), 409)
    page = service.get("/jobs", state="cancelled", limit=1)
    rest = service.get("/jobs", state="cancelled", cursor=page["next"])
    assert [item["id"] for item in page["items"] + rest["items"]] == [queued, running]


def test_deleting_leaves_nothing(service, tmp_path):
    done = service.run()["id"]
    service.get(f"/alignments/{ATLAS}Lyon", job=done)
    running, pid = service.held(tmp_path / "never")
    for job in (running, done):
        assert service.http.delete(f"/jobs/{job}").status_code == 204
        problem(service.http.get(f"/alignments/{ATLAS}Lyon?job={job}"), 404)
        problem(service.http.get(f"/jobs/{job}"), 404)
    problem(service.http.get(f"/alignments/{ATLAS}Lyon"), 404)
    eventually(lambda: is_gone(pid))
    assert (service.get("/graphs")["items"], service.stored()) == ([], [])


def test_a_failed_job_keeps_its_error_and_harms_no_other(service):
    strangers = "".join(f"http://a.example/{n}\thttp://b.example/{n}\n" for n in range(9))
    bad_seeds = service.submit(FILES | {"seeds": ("seeds.tsv", strangers)})
    fault = service.submit(config={"method": "scripted", "fault": True})
    good = service.run()["id"]
    job = service.finished(bad_seeds)
    assert (job["state"], job["attempt"], job["summary"]) == ("failed", 1, None)
    assert (job["error"]["status"], job["error"]["part"]) == (422, "seeds")
    error = service.finished(fault)["error"]
    assert error["status"] == 500
    assert "secret" not in error["detail"]
    problem(service.http.get(f"/jobs/{fault}/export"), 409)
    eventually(lambda: [path.name for path in (service.storage / "jobs").iterdir()] == [good])
