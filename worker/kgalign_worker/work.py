"""What a job does: read, align, measure, save. This runs in the job's own process."""

from collections.abc import Callable
from typing import TypeVar

from kgalign.answer import SIDES
from kgalign.compute import in_parallel
from kgalign.config import parse_config
from kgalign.evaluation.metrics import measure
from kgalign.evaluation.truth import resolve_truth
from kgalign.formats.reading import read_ids, read_links
from kgalign.pipeline import align
from kgalign.store.events import advance
from kgalign.store.keys import attempt_folder
from kgalign.store.queue import Claim, dequeue, fenced
from kgalign.store.records import JobProgress
from kgalign.store.results.writing import write_result
from kgalign.store.rows import find
from kgalign.store.store import Store
from kgalign.store.tables import jobs
from kgalign_worker.artifacts import Workspace, save_arrays
from kgalign_worker.inputs import load_graph
from kgalign_worker.reporting import ALIGNED, Reporter, finite

Contents = TypeVar("Contents")


def work(store: Store, claim: Claim) -> None:
    if claim.kind == "job":
        _align(store, claim)
        return
    load_graph(store, claim, claim.id, "file")
    with fenced(store, claim) as connection:
        dequeue(connection, claim.id)


def _align(store: Store, claim: Claim) -> None:
    with fenced(store, claim) as connection:
        job = find(connection, jobs, claim.owner, claim.id)
    config, keys = parse_config(job["config"]), {f["part"]: f["key"] for f in job["files"]}
    workspace = Workspace(store.blobs, claim.id)
    reporter = Reporter(store, claim, workspace)

    def read(reader: Callable[..., Contents], part: str) -> Contents | None:
        if part not in keys:
            return None
        return reader(store.blobs.fetch(keys[part]), part, **config.reading(part).model_dump())

    reporter.report("reading", 0)
    # All files are read first, so that a bad one does not waste the alignment.
    seeds, gold = read(read_links, "seeds"), read(read_links, "gold")
    dangling = [read(read_ids, f"dangling_{side}") for side in SIDES]
    source, target = in_parallel(
        lambda side: load_graph(store, claim, job[f"{side}_id"], side), SIDES
    )
    resolve_truth(source, target, gold, *dangling)
    alignment = align(
        source,
        target,
        seeds,
        listener=reporter,
        workspace=workspace.path,
        **config.settings.model_dump(exclude_defaults=True) | {"method": config.settings.method},
    )
    reporter.report("saving", ALIGNED)
    measurement = measure(alignment, gold, *dangling)
    write_result(store.blobs, attempt_folder(claim.id, claim.attempt), alignment, measurement)
    artifacts = save_arrays(store.blobs, claim, alignment.beliefs.arrays) + workspace.save()
    with fenced(store, claim) as connection:
        dequeue(connection, claim.id)
        advance(
            connection,
            claim.id,
            "succeeded",
            JobProgress(stage="succeeded", fraction=1, seconds_left=0),
            summary=alignment.summary.model_dump(mode="json"),
            warnings=[*alignment.warnings, *measurement.warnings],
            metrics={ranking: finite(figures) for ranking, figures in measurement.metrics.items()},
            rankings=alignment.rankings,
            artifacts=[artifact.model_dump() for artifact in artifacts],
        )
