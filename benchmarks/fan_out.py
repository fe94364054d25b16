"""One job on one one-thread worker against the same job on two.

    python -m benchmarks.fan_out TASK [--repeats 3] [--config JSON] [--remote]

TASK is a folder with source.*, target.* and seeds.*, as `kgalign generate` writes. It runs in
production mode, with its own Postgres and Redis. The graphs are read before the first timed job.
Run it from the repository's root, on a machine with two cores that is otherwise idle.
"""

import argparse
import hashlib
import json
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.scale import clock, upload
from tests.api.servers import Postgres, Redis
from tests.api.services import Service

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("NUMBA", "OMP", "OPENBLAS", "MKL")}


def succeeded(service: Service, id_: str) -> None:
    while not (job := service.finished(id_))["finished_at"]:
        pass
    assert job["state"] == "succeeded", job["error"]


def run(service: Service, first: str, label: str) -> tuple[float, str]:
    """The seconds that the first job takes again, and a hash of its result."""
    began, id_ = time.perf_counter(), service.submit(None, based_on=first)
    succeeded(service, id_)
    taken, stages = time.perf_counter() - began, Counter[str]()
    for event, following in pairwise(service.events(id_)):
        stages[event["stage"]] += clock(following) - clock(event)
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, (service.storage / "jobs" / id_ / "1").iterdir())):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    print(f"{label}: {taken:.1f} s; " + ", ".join(f"{s} {t:.1f}" for s, t in stages.items()))
    for name in service.processes:
        for line in service.log(name):
            if line.get("job") == id_ and "shards" in line["message"]:
                print("  " + line["message"].partition(": ")[2], flush=True)
    service.http.delete(f"/jobs/{id_}").raise_for_status()
    return taken, digest.hexdigest()


def measure(service: Service, task: Path, config: dict[str, Any], repeats: int) -> None:
    succeeded(service, first := upload(service, task, **config))
    one = [run(service, first, "one worker") for _ in range(repeats)]
    service.start("second")
    run(service, first, "while the second starts, not counted")
    two = [run(service, first, "two workers") for _ in range(repeats)]
    assert len({digest for _, digest in one + two}) == 1, "The results differ."
    alone, together = (median(seconds for seconds, _ in runs) for runs in (one, two))
    print(f"results are identical; one worker / two: {alone / together:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--config", type=json.loads, default={}, help="the job's settings")
    parser.add_argument("--remote", action="store_true", help="copy blobs, as from S3")
    options = parser.parse_args()
    with TemporaryDirectory() as name, Postgres() as postgres, Redis() as redis:
        settings = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        if not options.remote:
            settings["storage_url"] = f"{name}/storage"
        with Service(Path(name), variables=ONE_THREAD, **settings) as service:
            measure(service, options.task, options.config, options.repeats)


if __name__ == "__main__":
    main()
