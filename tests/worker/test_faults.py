import os
import signal

import pytest

from tests.api.servers import eventually
from tests.api.services import is_gone, problem


def finish(service, job, gate, attempts):
    """Let the job go on, and check that it ends once, having found its workspace every time."""
    service.process_of(job, attempts)
    gate.touch()
    assert service.finished(job)["state"] == "succeeded"
    states = [event["state"] for event in service.events(job)]
    assert [state for state in states if state not in ("queued", "running")] == ["succeeded"]
    starts = service.http.get(f"/jobs/{job}/artifacts/workspace/logs/starts.txt").text
    assert starts.splitlines() == ["started"] * attempts
    assert service.get(f"/jobs/{job}/alignments")["items"]


def test_a_job_whose_process_is_killed_runs_again_three_times_in_all(fragile, tmp_path):
    job, _ = fragile.held(tmp_path / "gate")
    for attempt in (1, 2, 3):
        os.kill(fragile.process_of(job, attempt), signal.SIGKILL)
    assert "lack of memory" in fragile.finished(job)["error"]["detail"]


@pytest.mark.parametrize(
    "how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL], ids=lambda s: s.name
)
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
