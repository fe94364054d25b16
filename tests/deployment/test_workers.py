"""Queues, logs and metrics. The GPU is only a number in the environment: no job here uses one."""

from prometheus_client.parser import text_string_to_metric_families

from kgalign.store.workers import Worker, device_of, queue_for
from tests.api.servers import eventually
from tests.api.services import ATLAS


def sample(service, name, **labels):
    families = text_string_to_metric_families(service.http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def test_a_job_that_may_use_a_gpu_waits_for_one_only_if_one_is_alive():
    cpu, gpu = Worker("a:1", ["cpu"], 1), Worker("b:1", ["gpu"], 1)
    configs = [{"method": "rrea", "device": device} for device in ("cpu", "auto", "cuda")]
    configs += [{"method": "auto", "device": "auto"}, {"method": "evidence"}]
    queues = [[queue_for(device_of(c), live) for c in configs] for live in ([cpu], [cpu, gpu])]
    assert queues == [["cpu", "cpu", "gpu", "cpu", "cpu"], ["cpu", "gpu", "gpu", "cpu", "cpu"]]


def test_a_gpu_job_says_that_it_waits_and_blocks_no_other(shared_production, tmp_path):
    service = shared_production
    job = service.submit(config={"method": "scripted", "device": "cuda"})
    service.run()
    waiting = service.get(f"/jobs/{job}")
    assert (waiting["state"], "has a GPU" in waiting["warnings"][0]) == ("queued", True)
    assert [sample(service, "kgalign_queue_depth", queue=q) for q in ("cpu", "gpu")] == [0, 1]

    machine = {"CUDA_VISIBLE_DEVICES": "GPU-seven", "TMPDIR": str(tmp_path)}
    service.start("gpu", "--queue", "gpu", **machine)
    try:
        assert service.finished(job)["state"] == "succeeded"
        assert service.http.get(f"/jobs/{job}/artifacts/workspace/gpu.txt").text == "GPU-seven"
        assert sample(service, "kgalign_workers", queue="gpu") == 1
        second = service.command("worker", "--queue", "gpu", **machine)
        assert (second.returncode, "0 of this machine" in second.stderr) == (2, True)
    finally:
        service.stop("gpu")
    assert sample(service, "kgalign_workers", queue="gpu") == 0


def test_metrics_count_stages_and_requests_and_name_no_entity(service):
    def counts():
        return (
            sample(service, "kgalign_stage_seconds_count", stage="matching"),
            sample(service, "kgalign_request_seconds_count", operation="get_answer", status="200"),
        )

    before = counts()
    service.run()
    service.get(f"/alignments/{ATLAS}Rhine")
    assert counts() == (before[0] + 1, before[1] + 1)
    assert sample(service, "kgalign_stage_seconds_sum", stage="saving") > 0
    assert "Rhine" not in service.http.get("/metrics").text


def test_logs_are_json_and_name_the_job(service):
    job = service.finished(service.submit(config={"method": "scripted", "fault": True}))["id"]

    def lines(name):
        return [line for line in service.log(name) if line.get("job") == job]

    assert lines("api")[0]["level"] == "info"
    eventually(lambda: "failed with status 500" in lines(service.runner)[-1]["message"])
    [error] = [line for line in lines(service.runner) if line["level"] == "error"]
    assert (error["attempt"], "ZeroDivisionError" in error["exception"]) == (1, True)
