"""Accuracy on pairs of tables over HTTP, before and after a review.

    python -m benchmarks.tables FOLDER [NAME...]

Each task is a folder with source.csv.gz, target.csv.gz, gold.tsv and the two lists of dangling
entities. The reviewer answers from the gold, in the order in which the service offers entities.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.tasks import row
from tests.api.services import Service

FIGURES = ("f1", "precision", "claimed_precision", "ece", "dangling_ece", "broken")
REVIEWS = 50


def reviewed(service: Service, job: str, gold: dict[str, str]) -> Any:
    """Decide on the first entities offered, and give the job that is based on those decisions."""
    for answer in service.get(f"/jobs/{job}/review", limit=REVIEWS)["items"]:
        source, target = answer["entity"], answer["candidates"][0]["entity"]
        verdict = "accept" if gold.get(source) == target else "reject"
        decision = {"decision": verdict, "source": source, "target": target}
        service.http.post(f"/jobs/{job}/decisions", json=decision).raise_for_status()
    return service.run({}, based_on=job)


def measure(service: Service, task: Path) -> None:
    files = {path.name.partition(".")[0]: (path.name, path.read_bytes()) for path in task.iterdir()}
    job = service.run({part: file for part, file in files.items() if file[1]})
    gold = dict(line.split("\t") for line in (task / "gold.tsv").read_text("utf-8").splitlines())
    figures = job["metrics"]
    cells = [f"{figures[name]:.3f}" if name in figures else "" for name in FIGURES]
    export = service.http.get(
        f"/jobs/{reviewed(service, job['id'], gold)['id']}/export?format=links"
    )
    links = [line.split("\t")[:2] for line in export.text.splitlines()[1:]]
    right = sum(gold.get(source) == target for source, target in links)
    row(task.name, *cells, f"{2 * right / (len(links) + len(gold)):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="of the tasks to run; all by default")
    options = parser.parse_args()
    row("task", *FIGURES, f"f1 after {REVIEWS} reviews")
    row(*["---"] * (len(FIGURES) + 2))
    with TemporaryDirectory() as scratch, Service(Path(scratch)) as service:
        for source in sorted(options.folder.glob("*/source.csv.gz")):
            if source.parent.name in options.names or not options.names:
                measure(service, source.parent)


if __name__ == "__main__":
    main()
