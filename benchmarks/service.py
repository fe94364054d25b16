"""The service's costs as ratios, in both deployments, from one run.

    python -m benchmarks.service TASK [--repeats 3] [--jobs 200]

TASK is a task folder, such as one from `kgalign generate`. The benchmark starts its own Postgres
and Redis. Run it from the repository's root, on a machine that is otherwise idle.
"""

import argparse
import asyncio
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import quote

from tests.api.servers import Postgres, Redis
from tests.api.services import FILES, Service

CONNECTIONS = 8
BURSTS = 21


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def requests_per_second(port: int, paths: Sequence[str], duration: float) -> float:
    """Bare sockets, because an HTTP library would cost more than the server does."""
    requests = cycle([f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode() for path in paths])

    async def connection(until: float) -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        answered = 0
        while time.perf_counter() < until:
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            answered += 1
        writer.close()
        return answered

    async def load() -> float:
        began = time.perf_counter()
        counts = await asyncio.gather(*(connection(began + duration) for _ in range(CONNECTIONS)))
        return sum(counts) / (time.perf_counter() - began)

    return asyncio.run(load())


def compared_rates(
    port: int, paths: Sequence[str], base: Sequence[str], duration: float
) -> tuple[float, float]:
    """The median turn of short bursts, since the machine's speed drifts within seconds."""
    burst = partial(requests_per_second, port, duration=duration / BURSTS)
    turns = [(burst(paths), burst(base)) for _ in range(BURSTS)]
    return sorted(turns, key=lambda turn: turn[0] / turn[1])[BURSTS // 2]


def reads(service: Service, job: str) -> dict[str, list[str]]:
    """Paths for each kind of read."""
    base = f"/jobs/{job}/alignments"
    answers = service.get(base, side="source", verdict="matched", sort="probability", limit=1000)
    ids = [quote(answer["entity"], safe="") for answer in answers["items"]]
    names = [quote((a["label"] or a["entity"])[-4:], safe="") for a in answers["items"]]
    return {
        "look-up": [f"/alignments/{id_}?job={job}&side=source" for id_ in ids],
        "look-up without job": [f"/alignments/{id_}?side=source" for id_ in ids],
        "filtered page": [f"{base}?side=target&min_probability=0.9&sort=label&limit=20"],
        "search": [f"{base}?q={name}&limit=1" for name in names],
    }


def measure(service: Service, files: dict[str, Path], options: argparse.Namespace) -> None:
    def rate(paths: Sequence[str]) -> float:
        return requests_per_second(service.port, paths, options.seconds)

    rates = partial(compared_rates, service.port, duration=options.seconds)

    def show(name: str, value: float, base: float, unit: str) -> None:
        print(
            f"  {name:<46}{value / base:6.2f}   ({value:,.2f} and {base:,.2f} {unit})", flush=True
        )

    command = [Path(sys.executable).with_name("kgalign"), "align", files["source"], files["target"]]
    command += ["--seeds", files["seeds"]] if "seeds" in files else []
    command += ["--out", service.folder / "out.tsv"]
    service.run()
    local, served = [], []
    for _ in range(options.repeats):
        # Otherwise the job would find its graphs already parsed.
        service.clear()
        local.append(seconds(lambda: subprocess.run(command, check=True, capture_output=True)))
        parts = {part: (path.name, path.read_bytes()) for part, path in files.items()}
        served.append(seconds(lambda parts=parts: service.run(parts)))
    show("submit to succeeded / kgalign align", median(served), median(local), "s")

    start = [sys.executable, "-c", "import numpy, numba"]
    tiny, bare = (
        [seconds(action) for _ in range(9)]
        for action in (service.run, partial(subprocess.run, start, check=True))
    )
    show("a tiny job / starting Python, NumPy and numba", median(tiny), median(bare), "s")

    large = reads(service, service.get("/jobs")["items"][-1]["id"])
    small = reads(service, service.run()["id"])
    for name in ("look-up", "look-up without job"):
        show(f"{name} / healthz", *rates(large[name], ["/healthz"]), "a second")
    for name in ("look-up", "filtered page", "search"):
        show(f"{name}: the task / the demo's example", *rates(large[name], small[name]), "a second")

    few = rate(large["look-up without job"])
    for number in range(options.jobs):
        other = FILES["target"][1] + f":x{number} v:pays :y .\n".encode()
        service.run(FILES | {"target": ("target.ttl", other)})
    name = f"look-up without job: {options.jobs} more pairs / 2"
    show(name, rate(large["look-up without job"]), few, "a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=100, help="jobs over other graphs, at the end")
    parser.add_argument("--seconds", type=float, default=6, help="of load for each rate")
    options = parser.parse_args()
    parts = ("source", "target", "seeds")
    files = {part: path for part in parts for path in options.task.glob(f"{part}.*")}
    with Postgres() as postgres, Redis() as redis:
        production = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        for name, settings in (("embedded", {}), ("production", production)):
            print(name)
            with TemporaryDirectory() as folder:
                settings["storage_url"] = f"{folder}/storage"
                with Service(Path(folder), **settings) as service:
                    measure(service, files, options)


if __name__ == "__main__":
    main()
