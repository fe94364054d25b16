"""A large generated pair against one a tenth its size: cost, peak memory and look-ups.

    python -m benchmarks.scale [--entities 1000000] [--triples-per-entity 5]

It runs in production mode, with its own Postgres and Redis, and needs Linux. Run it from the
repository's root, on a machine that is otherwise idle.
"""

import argparse
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import cycle, pairwise
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.service import compared_rates, reads, seconds
from kgalign.graph.report import ReadingReport
from kgalign.store.memory import estimate
from tests.api.servers import Postgres, Redis
from tests.api.services import Service


@dataclass(frozen=True)
class Run:
    job: str
    seconds: float
    triples: int


def peak_memory(pid: int) -> int:
    """The sum of the peaks of a process and its descendants, so at least their joint peak."""
    with suppress(OSError, TypeError):
        own = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(peak_memory(int(p)) for path in lists for p in path.read_text().split())
    return 0


def upload(service: Service, task: Path, **config: int) -> str:
    with ExitStack() as stack:
        paths = {part: next(task.glob(f"{part}.*")) for part in ("source", "target", "seeds")}
        files = {part: (p.name, stack.enter_context(p.open("rb"))) for part, p in paths.items()}
        return service.submit(files, config)


def run(service: Service, task: Path) -> Run:
    """From the upload's first byte until an answer has been read."""
    began, id_ = time.perf_counter(), upload(service, task)
    while not (job := service.finished(id_))["finished_at"]:
        pass
    assert job["state"] == "succeeded", job["error"]
    service.get(f"/jobs/{id_}/alignments", limit=1)
    taken = time.perf_counter() - began
    graphs = (service.get(f"/graphs/{job[f'{side}_id']}") for side in ("source", "target"))
    reports = [ReadingReport(**graph["report"]) for graph in graphs]
    triples, stages, events = sum(r.triples for r in reports), Counter[str](), service.events(id_)
    for event, following in pairwise(events):
        stages[event["stage"]] += clock(following) - clock(event)
    memory = {name: peak_memory(process.pid) / 1e9 for name, process in service.processes.items()}
    stored = sum(path.stat().st_size for path in (service.storage / "jobs" / id_).rglob("*"))
    print(f"{reports[0].entities:,} entities a side, {triples:,} triples in all: {taken:.1f} s")
    print("  stages: " + ", ".join(f"{stage} {spent:.1f} s" for stage, spent in stages.items()))
    print(f"  peak memory: worker {memory['worker']:.2f} GB, API {memory['api']:.2f} GB")
    print(f"  estimated for the job's process: {estimate(reports, job['config']) / 1e9:.2f} GB")
    print(f"  result: {stored / 1e9:.2f} GB", flush=True)
    return Run(id_, taken, triples)


def clock(event: dict[str, str]) -> float:
    return datetime.fromisoformat(event["time"]).timestamp()


def measure(service: Service, small_task: Path, large_task: Path, duration: float) -> None:
    tiny = service.run()["id"]
    small, large = run(service, small_task), run(service, large_task)
    ratio = (large.seconds / large.triples) / (small.seconds / small.triples)
    print(f"cost per triple, large / small: {ratio:.2f}")
    paths = {job: reads(service, job)["look-up"] for job in (tiny, small.job, large.job)}
    for name, job in (("small", small.job), ("the demo's example", tiny)):
        rate, large_rate = compared_rates(service.port, paths[job], paths[large.job], duration)
        print(f"time of a look-up, large / {name}: {rate / large_rate:.2f}")

    looking, other = cycle(paths[large.job]), upload(service, large_task, random_seed=1)

    def look_up() -> float:
        time.sleep(0.01)
        return seconds(lambda: service.http.get(next(looking)).raise_for_status()) * 1000

    busy = []
    while not service.get(f"/jobs/{other}")["finished_at"]:
        busy += [look_up() for _ in range(20)]
    assert service.finished(other)["state"] == "succeeded"
    for name, times in (
        ("while a large job runs", busy),
        ("idle", [look_up() for _ in range(200)]),
    ):
        figures = median(times), quantiles(times, n=100, method="inclusive")[-1], max(times)
        shown = "median {:.1f}, 99% {:.1f}, longest {:.1f} ms".format(*figures)
        print(f"{len(times):,} look-ups, {name}: {shown}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entities", type=int, default=1_000_000, help="in each graph")
    parser.add_argument("--triples-per-entity", default="5")
    parser.add_argument("--seconds", type=float, default=3, help="of load for each rate")
    options = parser.parse_args()
    with TemporaryDirectory() as name, Postgres() as postgres, Redis() as redis:
        folder, kgalign = Path(name), Path(sys.executable).with_name("kgalign")
        tasks = {folder / "small": options.entities // 10, folder / "large": options.entities}
        for task, entities in tasks.items():
            size = ["--entities", str(entities), "--triples-per-entity", options.triples_per_entity]
            subprocess.run([kgalign, "generate", *size, task], check=True)
        servers = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        with Service(folder, storage_url=f"{folder}/storage", **servers) as service:
            measure(service, *tasks, options.seconds)


if __name__ == "__main__":
    main()
