"""What a job does: read, align, measure, save. This runs in the job's own process."""

from collections.abc import Callable, Sequence

from kgalign.answer import SIDES
from kgalign.config import parse_config
from kgalign.evaluation.metrics import measure
from kgalign.evaluation.truth import resolve_truth
from kgalign.formats.decisions import applicable
from kgalign.formats.parts import read_lists
from kgalign.pipeline import align
from kgalign.review import Decision
from kgalign.store.decisions import decisions_of
from kgalign.store.events import advance
from kgalign.store.keys import attempt_folder
from kgalign.store.memory import check_fits
from kgalign.store.queue import Claim, dequeue, fenced
from kgalign.store.records import JobProgress
from kgalign.store.results.writing import write_result
from kgalign.store.rows import find
from kgalign.store.stages import add_stage_times
from kgalign.store.store import Store
from kgalign.store.tables import jobs
from kgalign.threads import in_parallel
from kgalign_worker.artifacts import Workspace, save_arrays
from kgalign_worker.inputs import load_graph
from kgalign_worker.offering import offering
from kgalign_worker.projection import project
from kgalign_worker.reporting import ALIGNED, Reporter, finite


def work(store: Store, claim: Claim, invite: Callable[[int], None] | None = None) -> None:
    with fenced(store, claim) as connection:
        job = find(connection, jobs, claim.owner, claim.id)
        decisions: Sequence[Decision] = decisions_of(connection, claim.id)
    config = parse_config(job["config"])
    workspace = Workspace(store.blobs, claim.id)
    reporter = Reporter(store, claim, workspace)
    reporter.report("reading", 0)
    # All files are read first, so that a bad one does not waste the alignment.
    lists = read_lists({f["part"]: store.blobs.fetch(f["key"]) for f in job["files"]}, config)
    graphs = in_parallel(lambda side: load_graph(store, claim, job[f"{side}_id"], side), SIDES)
    check_fits([graph.report for graph in graphs], job["config"], store.deployment.memory)
    resolve_truth(graphs[0], graphs[1], *lists.truth)
    decisions, warnings = applicable(decisions, graphs[0], graphs[1])
    with offering(store, claim, invite):
        # The engine keeps reordered copies of the graphs, so these are let go.
        alignment = align(
            graphs.pop(0),
            graphs.pop(0),
            lists.seeds,
            decisions=decisions,
            listener=reporter,
            workspace=workspace.path,
            **config.settings.model_dump(exclude_defaults=True)
            | {"method": config.settings.method},
        )
    reporter.report("saving", ALIGNED)
    measurement = measure(alignment, *lists.truth, **dict(config.measuring))
    arrays = {**alignment.beliefs.arrays, **project(alignment, measurement)}
    folder = attempt_folder(claim.id, claim.attempt)
    with store.blobs.writing(folder):
        write_result(store.blobs, folder, alignment, measurement)
        artifacts = save_arrays(store.blobs, claim, arrays) + workspace.save()
    with fenced(store, claim) as connection:
        dequeue(connection, claim.id)
        advance(
            connection,
            claim.id,
            "succeeded",
            JobProgress(stage="succeeded", fraction=1, seconds_left=0),
            summary=alignment.summary.model_dump(mode="json"),
            warnings=[*warnings, *alignment.warnings, *measurement.warnings],
            metrics={ranking: finite(figures) for ranking, figures in measurement.metrics.items()},
            rankings=alignment.rankings,
            artifacts=[artifact.model_dump() for artifact in artifacts],
        )
        add_stage_times(connection, reporter.stage_times())
