"""Accuracy of neural methods under each ranking: `python -m benchmarks.neural TASK METHOD...`.

TASK is a folder as `kgalign generate` writes it, or a published benchmark's folder or zip. A
METHOD may carry settings: `wogcl,turns=1`. Each run prints a line of JSON, and the last lines are
tables of WOGCL's relaxed and consolidated evaluation. `--ablations` adds the rows of its paper.
"""

import argparse
import json
import resource
import time
from pathlib import Path
from typing import Any

import kgalign
from kgalign.evaluation.datasets import Dataset, load_dataset
from kgalign.evaluation.metrics import measure
from kgalign.formats.reading import read_ids

OF_RANKINGS = ("hits1", "closed_hits1", "closed_hits10", "closed_mrr")
OF_VERDICTS = (
    *("precision", "recall", "f1", "claimed_precision", "ece", "false_dangling"),
    *("dangling_precision", "dangling_recall", "dangling_f1", "all_dangling_f1"),
    *("dangling_auroc", "dangling_ece"),
)
ABLATIONS = [
    turns + part
    for turns in (",turns=1", "")
    for part in ("", ",transport_weight=0", ",higher_order_weight=0")
]
TABLES = {
    "Relaxed evaluation": ("closed_hits1", "closed_hits10", "closed_mrr"),
    "Consolidated evaluation": ("precision", "recall", "f1"),
    "Dangling entity detection": ("dangling_precision", "dangling_recall", "dangling_f1"),
}


def read_task(path: Path, split: str | None = None, names: bool = False) -> Dataset:
    if not (path / "gold.tsv").exists():
        return load_dataset(path, split, names=names)
    source, target = (kgalign.read_graph(*path.glob(f"{side}.*")) for side in ("source", "target"))
    seeds, gold = (kgalign.read_links(path / name) for name in ("seeds.tsv", "gold.tsv"))
    return Dataset(
        split=path.name,
        source=source,
        target=target,
        seeds=seeds,
        validation=kgalign.Links.of([]),
        gold=gold,
        dangling_source=read_ids(path / "dangling_source.txt"),
        dangling_target=read_ids(path / "dangling_target.txt"),
    )


def figures(task: Dataset, run: str, workspace: Path | None) -> dict[str, Any]:
    method, *assignments = run.split(",")
    settings = dict(each.split("=") for each in assignments)
    started = time.perf_counter()
    alignment = kgalign.align(
        task.source, task.target, task.seeds, method=method, workspace=workspace, **settings
    )
    seconds = round(time.perf_counter() - started, 1)
    metrics = measure(alignment, task.gold, task.dangling_source, task.dangling_target).metrics
    return {
        "run": f"{task.split} {run}",
        **{ranking: [each[name] for name in OF_RANKINGS] for ranking, each in metrics.items()},
        **{name: metrics["final"][name] for name in OF_VERDICTS if name in metrics["final"]},
        "seconds": seconds,
        "peak_gb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, 1),
        "warnings": alignment.warnings,
    }


def print_tables(runs: list[dict[str, Any]]) -> None:
    """Of the `final` ranking, in Markdown."""
    rows = [run | dict(zip(OF_RANKINGS, run["final"], strict=True)) for run in runs]
    for title, names in TABLES.items():
        if all(name in row for row in rows for name in names):
            print(f"\n| {title} | {' | '.join(names)} |\n{'| --- ' * (len(names) + 1)}|")
            for row in rows:
                print(f"| {row['run']} | {' | '.join(f'{row[name]:.3f}' for name in names)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    parser.add_argument("runs", nargs="+", metavar="METHOD")
    parser.add_argument("--split", nargs="+", default=[None])
    parser.add_argument("--names", action="store_true", help="Reads a benchmark's names too.")
    parser.add_argument("--ablations", action="store_true")
    parser.add_argument("--workspace", type=Path, help="Keeps checkpoints, and resumes from them.")
    arguments = parser.parse_args()
    print("Each ranking lists", ", ".join(OF_RANKINGS))
    done = []
    for split in arguments.split:
        task = read_task(arguments.task, split, arguments.names)
        for run in arguments.runs:
            for ablation in ABLATIONS if arguments.ablations else [""]:
                done.append(figures(task, run + ablation, arguments.workspace))
                print(json.dumps(done[-1]), flush=True)
    print_tables(done)


if __name__ == "__main__":
    main()
