"""Jobs under random faults, in both deployments. None may be lost, doubled, stuck or wrong.

    python -m benchmarks.soak [--jobs 200] [--seed 0] [--deployment production]

The seed fixes the order of requests and faults, though not the instants at which they land. The
soak starts its own Postgres and Redis, and exits with 1 if a check fails. It needs Linux.
"""

import argparse
import os
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from redis import Redis as RedisClient
from sqlalchemy import select

from kgalign.store.deployment import Deployment
from kgalign.store.store import Store
from kgalign.store.tables import trash
from tests.api.servers import Postgres, Redis
from tests.api.services import FILES, Service

LEASE = 3
WAVE = 8
"""Jobs between one fault and the next."""
VARIANTS = 4
PATIENCE = 180
FINAL = ("succeeded", "failed", "cancelled")


def request(service: Service, method: str, path: str, **arguments: Any) -> httpx.Response:
    """As a careful client would: again, until there is a reply that is not 503."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if (reply := service.http.request(method, path, **arguments)).status_code != 503:
                return reply
        time.sleep(0.1)
    statuses = {name: process.poll() for name, process in service.processes.items()}
    raise TimeoutError(f"{method} {path} had no reply. The exit statuses are {statuses}.")


def submit(service: Service, number: int) -> str:
    """Each job's target differs by a comment, so that it is read. The number sets the answers."""
    name, target = FILES["target"]
    files = FILES | {"target": (name, target + f"# {number}\n".encode())}
    config = {"config": f'{{"top_k": {1 + number % VARIANTS}}}'}
    key = {"Idempotency-Key": str(number)}
    reply = request(service, "POST", "/jobs", files=files, data=config, headers=key)
    return str(reply.raise_for_status().json()["id"])


def faults(
    service: Service, postgres: Postgres, redis: Redis, chance: random.Random
) -> dict[str, Callable[[], object]]:
    def runner() -> str:
        return chance.choice([name for name in service.processes if name != "api"] or ["api"])

    def restart(name: str, how: int) -> None:
        service.stop(name, how)
        service.start(name)

    def children(name: str) -> list[int]:
        lists = Path(f"/proc/{service.processes[name].pid}/task").glob("*/children")
        with suppress(OSError):
            pids = [int(pid) for path in lists for pid in path.read_text().split()]
            return [p for p in pids if b"spawn_main" in Path(f"/proc/{p}/cmdline").read_bytes()]
        return []

    def send(pids: list[int], how: int) -> None:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, how)

    def pause() -> None:
        pids = [service.processes[name := runner()].pid, *children(name)]
        send(pids, signal.SIGSTOP)
        time.sleep(1.5 * LEASE)
        send(pids, signal.SIGCONT)

    def flush() -> None:
        with RedisClient.from_url(service.settings["broker_url"]) as broker:
            broker.flushdb()

    anywhere = {
        "kill the job": lambda: send(children(runner()), signal.SIGKILL),
        "kill the worker": lambda: restart(runner(), signal.SIGKILL),
        "stop the worker": lambda: restart(runner(), signal.SIGTERM),
        "pause the worker": pause,
        "kill the API": lambda: restart("api", signal.SIGKILL),
    }
    servers = {
        "flush Redis": flush,
        "restart Redis": lambda: (redis.stop(), redis.start()),
        "restart Postgres": lambda: (postgres.stop(), postgres.start()),
    }
    return anywhere | servers if service.production else anywhere


def unfinished(service: Service) -> int:
    jobs = request(service, "GET", "/jobs", params={"limit": 1000}).json()["items"]
    return sum(job["state"] not in FINAL for job in jobs)


def wait_until(condition: Callable[[], bool], seconds: float = PATIENCE) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)


def strays(service: Service) -> int:
    """Files left after everything was deleted, but for uploads that wait to be collected."""
    settings = service.settings | {"data_dir": service.folder / "api"}
    with closing(Store(Deployment(**settings))) as store, store.database.reading() as connection:
        listed = [service.storage / key for key in connection.scalars(select(trash.c.key))]
    return sum(path.parent not in listed for path in service.stored())


def soak(service: Service, postgres: Postgres, redis: Redis, count: int, seed: int) -> bool:
    chance, seen, wrong = random.Random(seed), Counter[str](), Counter[str]()
    choices, order = faults(service, postgres, redis, chance), list[str]()
    expected = []
    for variant in range(VARIANTS):
        job = service.run(config={"top_k": 1 + variant})["id"]
        expected.append(service.http.get(f"/jobs/{job}/export").text)
    service.clear()

    accepted: dict[str, int] = {}
    cancelled, deleted = set(), set()

    def wave(numbers: range, endings: list[float]) -> None:
        for number, ending in zip(numbers, endings, strict=True):
            accepted[job := submit(service, number)] = number
            if ending < 0.1:
                time.sleep(5 * ending)
            if ending < 0.1 and number % 2:
                request(service, "DELETE", f"/jobs/{job}")
                deleted.add(job)
            elif ending < 0.1 and request(service, "POST", f"/jobs/{job}/cancel").is_success:
                cancelled.add(job)

    with ThreadPoolExecutor(1) as client:
        for first in range(0, count, WAVE):
            numbers = range(first, min(first + WAVE, count))
            sending = client.submit(wave, numbers, [chance.random() for _ in numbers])
            time.sleep(chance.uniform(0, 1))
            order = order or chance.sample(list(choices), len(choices))
            choices[fault := order.pop()]()
            seen[fault] += 1
            sending.result()
            # Faults should meet jobs at work, and not only workers that are starting.
            wait_until(lambda: unfinished(service) <= 2)
    wait_until(lambda: not unfinished(service))

    jobs = {job["id"]: job for job in service.get("/jobs", limit=1000)["items"]}
    wrong["lost"] = len(accepted.keys() - deleted - jobs.keys())
    wrong["doubled"] = len(jobs.keys() - (accepted.keys() - deleted))
    wrong["stuck"] = sum(job["state"] not in FINAL for job in jobs.values())
    for id_, job in jobs.items():
        if job["state"] in FINAL and id_ in accepted:
            endings = [event for event in service.events(id_) if event["state"] in FINAL]
            wrong["doubled"] += len(endings) != 1
            export = service.http.get(f"/jobs/{id_}/export")
            whole = export.text == expected[accepted[id_] % VARIANTS]
            right = whole if job["state"] == "succeeded" else export.status_code == 409
            exhausted = job["state"] != "failed" or "failed 3 times" in job["error"]["detail"]
            obeyed = (job["state"] == "cancelled") == (id_ in cancelled)
            wrong["wrong"] += not (right and exhausted and obeyed)
    states = Counter(job["state"] for job in jobs.values())
    states.update(deleted=len(deleted), retried=sum(job["attempt"] > 1 for job in jobs.values()))
    service.clear()
    wait_until(lambda: not strays(service), 5 * LEASE)
    wrong["stray files"] = strays(service)
    for title, counts in (("faults", seen), ("jobs", states), ("checks", wrong)):
        print(f"  {title}: " + ", ".join(f"{name} {n}" for name, n in counts.items()), flush=True)
    return not wrong.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=200, help="at most 1,000")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--deployment", choices=["embedded", "production"])
    options, passed = parser.parse_args(), True
    with Postgres() as postgres, Redis() as redis:
        production = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        for name, settings in (("embedded", {}), ("production", production)):
            if options.deployment not in (None, name):
                continue
            print(name, flush=True)
            with (
                TemporaryDirectory() as folder,
                Service(Path(folder), lease_seconds=LEASE, **settings) as service,
            ):
                if service.production:
                    service.start("second")
                passed &= soak(service, postgres, redis, options.jobs, options.seed)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
