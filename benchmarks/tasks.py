"""Accuracy, seconds and peak memory of `kgalign align` on a folder of tasks, beside the spike.

    python -m benchmarks.tasks FOLDER [NAME...] [--set KEY=VALUE]... [--no-seeds] [--repeats N]

Each task is a folder as `kgalign generate` writes it. Whole commands are timed in turns, after one
untimed run, and the median is shown. The spikes are the trials that the evidence method grew from,
one for TSV triples and one for CSV tables. They run if the folder `--shared` has them in `spike/`,
and has `bin/score`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir

FIGURES = (
    *("hits1", "f1", "precision", "claimed_precision", "ece"),
    *("false_dangling", "dangling_f1", "dangling_auroc", "dangling_ece"),
)
SPIKES = {"source.tsv.gz": ("spike.py", "align"), "source.csv.gz": ("records.py",)}
KGALIGN = Path(sys.executable).with_name("kgalign")
Command = list[str | Path]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    log: str


def run(command: Command) -> Run:
    # The spike's folder may be read-only, and it would then compile its kernels on every run.
    environment = {**os.environ, "NUMBA_CACHE_DIR": f"{gettempdir()}/kgalign-spike-kernels"}
    with TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, stderr=log, env=None if KGALIGN in command else environment
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        log.seek(0)
        if process.returncode:
            sys.exit(log.read())
        return Run(seconds, usage.ru_maxrss / 1024, log.read())


def align_command(task: Path, out: Path, *, seeds: bool = True) -> Command:
    command = [KGALIGN, "align", *task.glob("source.*"), *task.glob("target.*"), "--out", out]
    return command + ["--seeds", task / "seeds.tsv"] * (seeds and (task / "seeds.tsv").exists())


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def measure(task: Path, out: Path, options: argparse.Namespace) -> None:
    ours = align_command(task, out, seeds=not options.no_seeds)
    ours += [f"--set={setting}" for setting in options.set]
    truth = [f"--dangling-{side}={task}/dangling_{side}.txt" for side in ("source", "target")]
    log = run([*ours, f"--gold={task}/gold.tsv", *truth]).log
    commands = {"kgalign": ours}
    figures = {"kgalign": dict(re.findall(r"^  (\w+) +([\d.e-]+)\b", log, re.MULTILINE))}
    for source, (script, *arguments) in SPIKES.items():
        if not ((spike := options.shared / "spike" / script).exists() and (task / source).exists()):
            continue
        commands["spike"] = [sys.executable, spike, *arguments, task, out]
        run(commands["spike"])
        score = [sys.executable, options.shared / "bin" / "score", task, out]
        figures["spike"] = json.loads(subprocess.check_output(score))
    if options.one_thread:
        commands["one thread"], figures["one thread"] = (
            ["env", "NUMBA_NUM_THREADS=1", *ours],
            figures["kgalign"],
        )
    turns = [
        {name: run(command) for name, command in commands.items()} for _ in range(options.repeats)
    ]
    seconds = {name: median(turn[name].seconds for turn in turns) for name in commands if turns}
    for name, own in figures.items():
        cells = [f"{float(own[figure]):.3f}" if figure in own else "" for figure in FIGURES]
        if turns:
            peak = max(turn[name].megabytes for turn in turns)
            cells += [
                f"{seconds[name]:.2f}",
                f"{seconds[name] / seconds['kgalign']:.2f}",
                f"{peak:.0f}",
            ]
        row(task.name, name, own["broken"], *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="of the tasks to run; all by default")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--no-seeds", action="store_true")
    parser.add_argument("--one-thread", action="store_true", help="also time it on one thread")
    parser.add_argument("--repeats", type=int, default=3, help="0 measures accuracy alone")
    options = parser.parse_args()
    costs = ("seconds", "ratio", "peak MB") if options.repeats else ()
    row("task", "by", "broken", *FIGURES, *costs)
    row(*["---"] * (3 + len(FIGURES) + len(costs)))
    with TemporaryDirectory() as scratch:
        for gold in sorted(options.folder.glob("*/gold.tsv")):
            if gold.parent.name in options.names or not options.names:
                measure(gold.parent, Path(scratch) / "out.tsv", options)


if __name__ == "__main__":
    main()
