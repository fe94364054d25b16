import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from redis import Redis

from tests.api.servers import eventually
from tests.api.services import FILES, is_gone, problem


def endings(service, job):
    states = [event["state"] for event in service.events(job)]
    return [state for state in states if state not in ("queued", "running")]


def export(service, job):
    return service.http.get(f"/jobs/{job}/export").raise_for_status().text


def finish(service, job, gate, attempts):
    """Let the job go on, and check that it ends once, having found its workspace every time."""
    service.process_of(job, attempts)
    gate.touch()
    assert service.finished(job)["state"] == "succeeded"
    assert endings(service, job) == ["succeeded"]
    starts = service.http.get(f"/jobs/{job}/artifacts/workspace/logs/starts.txt").text
    assert starts.splitlines() == ["started"] * attempts
    assert service.get(f"/jobs/{job}/alignments")["items"]


def test_a_job_whose_process_is_killed_runs_again_three_times_in_all(fragile):
    """Once while reading, once with half its result saved, and once with all of it."""
    fragile.clear()
    with fragile.holding("graph.arrow") as holder:
        job = fragile.submit()
        os.kill(holder(), signal.SIGKILL)
    for stage in ("2/alignment.arrow", "3/ids.arrow"):
        with fragile.holding(stage) as holder:
            problem(fragile.http.get(f"/jobs/{job}/export"), 409)
            os.kill(holder(), signal.SIGKILL)
    assert "lack of memory" in fragile.finished(job)["error"]["detail"]
    assert endings(fragile, job) == ["failed"]
    eventually(lambda: not (fragile.storage / "jobs" / job).exists())


def test_a_worker_killed_while_saving_leaves_one_whole_result(fragile):
    expected = export(fragile, fragile.run()["id"])
    with fragile.holding("1/alignment.arrow") as holder:
        job, pid = fragile.submit(), holder()
        fragile.stop(fragile.runner, signal.SIGKILL)
        eventually(lambda: is_gone(pid))
    fragile.start(fragile.runner)
    assert (endings(fragile, job), export(fragile, job)) == (["succeeded"], expected)
    eventually(lambda: not (fragile.storage / "jobs" / job / "1").exists())


def test_an_api_killed_during_an_upload_accepts_it_once_when_it_is_sent_again(fragile):
    fragile.clear()
    key = {"Idempotency-Key": "once"}
    with ThreadPoolExecutor() as pool, fragile.holding("source.ttl") as holder:
        sending = pool.submit(fragile.post, headers=key)
        holder()
        fragile.stop("api", signal.SIGKILL)
        assert isinstance(sending.exception(), httpx.TransportError)
    fragile.start("api")
    assert fragile.get("/jobs")["items"] == fragile.get("/graphs")["items"] == []
    assert fragile.run(headers=key)["id"] == fragile.submit(headers=key)


def test_a_client_that_drops_during_an_upload_leaves_nothing(fragile):
    def spooled():
        links = Path(f"/proc/{fragile.processes['api'].pid}/fd").iterdir()
        return [link for link in links if os.path.realpath(link).endswith("(deleted)")]

    fragile.clear()
    before, files = fragile.stored(), FILES | {"source": ("big.tsv", b"a\tb\tc\n" * 10**6)}
    eventually(lambda: not spooled())
    request = fragile.http.build_request("POST", "/jobs", files=files)
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(("127.0.0.1", fragile.port)) as connection:
        connection.sendall(
            f"POST /jobs HTTP/1.1\r\n{head}\r\n".encode() + request.read()[: -(10**6)]
        )
        eventually(spooled)
    eventually(lambda: not spooled(), 20)
    assert fragile.get("/jobs")["items"] == []
    assert set(fragile.stored()) <= set(before)


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_cancelling_or_deleting_wins_over_a_result_that_is_all_but_saved(fragile, ending):
    with fragile.holding("ids.arrow") as holder:
        job, _ = fragile.submit(), holder()
        # The worker would kill the job's process. Paused, it lets that try to commit.
        worker = fragile.processes["worker"] if fragile.production else None
        if worker:
            worker.send_signal(signal.SIGSTOP)
        request = (
            ("POST", f"/jobs/{job}/cancel") if ending == "cancel" else ("DELETE", f"/jobs/{job}")
        )
        reply = fragile.http.request(*request)
    if worker:
        worker.send_signal(signal.SIGCONT)
    assert reply.is_success
    fragile.run()
    problem(fragile.http.get(f"/jobs/{job}/export"), 409 if ending == "cancel" else 404)
    assert ending == "delete" or endings(fragile, job) == ["cancelled"]
    eventually(lambda: not (fragile.storage / "jobs" / job).exists())


def test_a_graph_is_read_while_a_long_job_runs(fragile, tmp_path):
    job, _ = fragile.held(tmp_path / "gate")
    graph = fragile.http.post("/graphs", files={"file": b"a\tb\tc\nc\tb\td\n"}).headers["Location"]
    eventually(lambda: fragile.get(graph)["state"] == "ready")
    finish(fragile, job, tmp_path / "gate", attempts=1)


def test_a_queued_job_outlives_a_flush_of_redis(fragile, tmp_path):
    if not fragile.production:
        pytest.skip("There is no broker.")
    running, _ = fragile.held(tmp_path / "gate")
    queued = fragile.submit()
    with Redis.from_url(fragile.settings["broker_url"]) as broker:
        assert broker.llen("kgalign.cpu")
        broker.flushdb()
    finish(fragile, running, tmp_path / "gate", attempts=1)
    assert endings(fragile, queued) == ["succeeded"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name)
def test_a_job_outlives_its_worker(fragile, tmp_path, how):
    job, pid = fragile.held(tmp_path / "gate")
    fragile.stop(fragile.runner, how)
    eventually(lambda: is_gone(pid))
    log = (fragile.folder / f"{fragile.runner}.log").read_text()
    assert (f"{job}: handed back" in log) == (how != signal.SIGKILL)
    fragile.start(fragile.runner)
    finish(fragile, job, tmp_path / "gate", attempts=2)


def test_a_worker_paused_beyond_its_lease_gives_the_job_up(fragile, tmp_path):
    if not fragile.production:
        pytest.skip("The embedded worker cannot be paused apart from its API.")
    job, pid = fragile.held(tmp_path / "gate")
    fragile.processes["worker"].send_signal(signal.SIGSTOP)
    try:
        eventually(lambda: fragile.get(f"/jobs/{job}")["state"] == "queued")
    finally:
        fragile.processes["worker"].send_signal(signal.SIGCONT)
    eventually(lambda: is_gone(pid))
    finish(fragile, job, tmp_path / "gate", attempts=2)


def test_jobs_are_accepted_while_redis_is_down(fragile, redis):
    if not fragile.production:
        pytest.skip("There is no broker.")
    redis.stop()
    try:
        assert "broker" in problem(fragile.http.get("/readyz"), 503)["detail"]
        job = fragile.submit()
    finally:
        redis.start()
    assert fragile.finished(job)["state"] == "succeeded"
    assert fragile.get("/readyz") == {"status": "ok"}


def test_a_job_outlives_a_restart_of_postgres(fragile, postgres, tmp_path):
    if not fragile.production:
        pytest.skip("There is no database server.")
    job, _ = fragile.held(tmp_path / "gate")
    postgres.stop()
    try:
        problem(fragile.http.get(f"/jobs/{job}"), 503)
        assert fragile.http.get("/healthz").is_success
        (tmp_path / "gate").touch()
    finally:
        postgres.start()
    assert fragile.finished(job)["state"] == "succeeded"
