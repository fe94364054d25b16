"""Seconds for every feature through every interface, and how they grow with a tenfold input.

    python -m benchmarks.features [SHAPE or TASK...] [--entities 10000] [--through INTERFACE]...

A shape from `shapes.py` is generated at two sizes; a task's folder is timed as it is. Peak memory
is of the whole process for the library, and of the largest one for the rest. It needs Linux, and
starts its own Postgres and Redis. `benchmarks.workbench` times the browser.
"""

import argparse
import re
import resource
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks import interfaces
from benchmarks.interfaces import Features
from benchmarks.service import seconds
from benchmarks.shapes import SHAPES, write_shape
from tests.api.servers import Postgres, Redis
from tests.api.services import Service

LOCAL = ("library", "command_line", "formats", "training")
INTERFACES = (*LOCAL, "embedded", "production")
TINY = 200
REPEATABLE, BRIEF = ("read", "export", "to_arrow", "metrics"), 1.0
"""These keep nothing for the next call, so below this many seconds the best of three counts."""
Costs = dict[str, tuple[float, float]]
"""Seconds and peak megabytes, by feature."""


def family(process: Path) -> Iterator[Path]:
    yield process
    for children in process.glob("task/*/children"):
        with suppress(OSError):
            for pid in children.read_text().split():
                yield from family(Path("/proc", pid))


def peak(process: Path) -> float:
    """Megabytes since the last call."""
    with suppress(OSError, TypeError):
        kilobytes = int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1])
        (process / "clear_refs").write_text("5")
        return kilobytes / 1024
    return 0


def seconds_afresh(use: Callable[[], object]) -> float:
    """Arrow keeps some freed memory, which would spare only small repeats their page faults."""
    pa.default_memory_pool().release_unused()
    return seconds(use)


def costs(features: Features, memory: Callable[[], float]) -> Costs:
    found = {}
    for name, use in features:
        memory()
        taken = seconds_afresh(use)
        if taken < BRIEF and name.startswith(REPEATABLE):
            taken = min(taken, seconds_afresh(use), seconds_afresh(use))
        found[name] = taken, memory()
    return found


def local_costs(interface: str, tiny: Path, task: Path) -> Costs:
    """After the tiny task, which pays for imports."""

    def memory() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        return children if interface == "command_line" else peak(Path("/proc/self"))

    costs(getattr(interfaces, interface)(tiny), memory)
    return costs(getattr(interfaces, interface)(task), memory)


@contextmanager
def measuring(interface: str, tiny: Path) -> Iterator[Callable[[Path], Costs]]:
    with ExitStack() as stack:
        if interface in LOCAL:
            pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
            stack.enter_context(pool)
            yield lambda task: pool.submit(local_costs, interface, tiny, task).result()
            return
        folder = Path(stack.enter_context(TemporaryDirectory()))
        settings = {"storage_url": f"{folder}/storage"}
        if interface == "production":
            settings["database_url"] = stack.enter_context(Postgres()).new_database()
            settings["broker_url"] = stack.enter_context(Redis()).new_database()
        service = stack.enter_context(Service(folder, **settings))

        def memory() -> float:
            roots = (Path(f"/proc/{process.pid}") for process in service.processes.values())
            return max(peak(process) for root in roots for process in family(root))

        costs(interfaces.http(tiny, service), memory)
        yield lambda task: costs(interfaces.http(task, service), memory)


def report(title: str, runs: list[Costs]) -> None:
    print(f"\n{title:<30}" + "  seconds    MB" * len(runs) + "  growth" * (len(runs) > 1))
    for name, (taken, megabytes) in runs[0].items():
        cells = "".join("{:9.3f}{:6.0f}".format(*run[name]) for run in runs)
        for run in runs[1:]:
            cells += f"{run[name][0] / taken:7.1f}{run[name][1] / megabytes:5.1f}"
        print(f"  {name:<28}{cells}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("inputs", nargs="*", default=list(SHAPES))
    parser.add_argument("--entities", type=int, default=10_000, help="a side, at the smaller size")
    parser.add_argument("--through", action="append", choices=INTERFACES)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        write_shape("names", TINY, tiny := Path(folder, "tiny"))
        inputs = {"tiny": [tiny]} | {name: [Path(name)] for name in options.inputs}
        for shape in inputs.keys() & SHAPES:
            inputs[shape] = [Path(folder, f"{shape}-{factor}") for factor in (1, 10)]
            for task, factor in zip(inputs[shape], (1, 10), strict=True):
                write_shape(shape, factor * options.entities, task)
        for interface in options.through or (*LOCAL[:2], *INTERFACES[-2:]):
            with measuring(interface, tiny) as measure:
                for name, tasks in inputs.items():
                    report(f"{interface}, {Path(name).name}", list(map(measure, tasks)))


if __name__ == "__main__":
    main()
