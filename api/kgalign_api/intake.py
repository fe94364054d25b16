"""From a form to a queued job or graph. What a file's beginning shows is refused here."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kgalign.answer import SIDES, Side
from kgalign.config import LIST_PARTS, Config, parse_config
from kgalign.errors import InputError
from kgalign.evaluation.datasets import chosen_split
from kgalign.formats.beginning import check_beginning
from kgalign.formats.decisions import read_decisions
from kgalign.formats.settings import ReadingSettings
from kgalign.review import Decision
from kgalign.settings import checked
from kgalign.store.graphs import add_graph
from kgalign.store.jobs import NewGraph, Submission, submit_job
from kgalign.store.records import StoredFile
from kgalign.store.rows import Row
from kgalign.store.tables import graphs, jobs
from kgalign.store.uploads import Upload, stored_name, storing
from kgalign_api.forms import Form, Part
from kgalign_api.service import Service

GRAPH_PARTS = {
    "file": Part("files", "The graph. Repeat the part for a graph in several files.", True),
    "attributes": Part("files", "Tables of id, attribute and literal."),
    "config": Part("text", 'Reading settings as a JSON object, such as {"encoding": "cp1252"}.'),
}
JOB_PARTS = {
    "source": Part("files", "The source graph. Repeat the part for a graph in several files."),
    "target": Part("files", "The target graph."),
    "source_attributes": Part("files", "Tables of source id, attribute and literal."),
    "target_attributes": Part("files", "Tables of target id, attribute and literal."),
    "source_id": Part("text", "An uploaded graph, instead of `source`."),
    "target_id": Part("text", "An uploaded graph, instead of `target`."),
    "dataset": Part("file", "A zipped benchmark, instead of the graphs. `config` may set `split`."),
    "based_on": Part("text", "A job whose decisions to take, and whatever else is not sent."),
    "seeds": Part("file", "Links that are already known."),
    "decisions": Part("file", "Decisions from a review, as a job exports them."),
    "gold": Part("file", "Links to measure against. They never change the answers."),
    "dangling_source": Part("file", "Source ids with no counterpart, to measure against."),
    "dangling_target": Part("file", "Target ids with no counterpart, to measure against."),
    "config": Part("text", 'Settings as a JSON object, such as {"method": "auto", "top_k": 5}.'),
}


def take_graph(service: Service, form: Form) -> Row:
    settings = _for_stored_files(checked(ReadingSettings, form.config))
    with storing(service.store, form.uploads, lambda u, path: _check(u, path, settings)) as files:
        graph = add_graph(service.store, service.owner, files, settings.model_dump(mode="json"))
        service.dispatcher.dispatch(graph["id"])
    return graph


def take_job(service: Service, form: Form, idempotency_key: str | None) -> Row:
    based_on = form.texts.get("based_on", "").strip() or None
    earlier = service.find(jobs, based_on, "based_on") if based_on else None
    inherited = _inherited_files(form, earlier)
    config = _config(form, earlier, inherited)
    uploaded = {side: _uploaded_graph(service, form, config, earlier, side) for side in SIDES}
    uploads = [upload for upload in form.uploads if upload.part != "decisions"]
    decisions = [
        decision
        for upload in form.uploads
        if upload.part == "decisions"
        for decision in uploaded_decisions(upload, config.reading("decisions"))
    ]

    def check(upload: Upload, path: Path) -> None:
        nonlocal config
        if upload.part == "dataset":
            split = {"split": chosen_split(path, config.dataset.split)}
            config = replace(config, dataset=config.dataset.model_copy(update=split))
        else:
            _check(upload, path, _for_stored_files(config.reading(_owning_part(upload.part))))

    with storing(service.store, uploads, check) as files:
        submission = Submission(
            graphs={side: uploaded[side] or _new_graph(files, config, side) for side in SIDES},
            files=[*inherited, *(f for f in files if _owning_part(f.part) not in SIDES)],
            config=config.as_dict(),
            idempotency_key=idempotency_key,
            based_on=based_on,
            decisions=decisions,
        )
        job = submit_job(service.store, service.owner, submission)
        service.dispatcher.dispatch(job["id"])
    return job


def uploaded_decisions(upload: Upload, settings: ReadingSettings | None = None) -> list[Decision]:
    with TemporaryDirectory(prefix="kgalign-") as folder:
        path = Path(folder, stored_name(upload.name))
        with path.open("wb") as file:
            shutil.copyfileobj(upload.contents, file)
        return read_decisions(path, settings)


def _inherited_files(form: Form, earlier: Row | None) -> list[StoredFile]:
    files = earlier["files"] if earlier and not form.has("dataset") else []
    return [StoredFile(**file) for file in files if not form.has(file["part"])]


def _config(form: Form, earlier: Row | None, inherited: Sequence[StoredFile]) -> Config:
    """Inherited files are read as they were before."""
    if earlier is None:
        return parse_config(form.config)
    before = parse_config(earlier["config"])
    config = parse_config(form.config) if form.has("config") else before
    parts = {file.part for file in inherited}
    overrides: dict[str, Any] = dict(config.overrides)
    for part in parts.intersection(LIST_PARTS):
        if kept := before.reading(part).model_dump(exclude_defaults=True):
            overrides[part] = kept | overrides.get(part, {})
    dataset = before.dataset if "dataset" in parts else config.dataset
    if form.has("dataset") and not form.has("config"):
        dataset = dataset.model_copy(update={"split": None})
    return replace(config, overrides=overrides, dataset=dataset)


def _uploaded_graph(
    service: Service, form: Form, config: Config, earlier: Row | None, side: Side
) -> str | None:
    """The id of the graph to use, unless one comes with the job."""
    ways = [way for way in (side, f"{side}_id", "dataset") if form.has(way)]
    if not ways and earlier:
        ways = ["based_on"]
    if len(ways) != 1 or (form.has(f"{side}_attributes") and ways != [side]):
        cause = f"Send either the file `{side}` or the field `{side}_id`, as multipart/form-data."
        raise InputError(
            "Send no graphs beside a dataset." if "dataset" in ways else cause, part=side
        )
    if ways[0] in (side, "dataset"):
        return None
    id_: str = form.texts.get(f"{side}_id", earlier[f"{side}_id"] if earlier else "").strip()
    if names := config.overrides.get(side):
        kept = service.find(graphs, id_, f"{side}_id")["config"]
        wanted = _for_stored_files(config.reading(side)).model_dump(mode="json")
        if any(wanted[name] != kept.get(name) for name in names):
            cause = f"An uploaded graph keeps its reading settings. Leave out those for {side}."
            raise InputError(cause, part="config")
    return id_


def _new_graph(files: Sequence[StoredFile], config: Config, side: Side) -> NewGraph:
    if dataset := [file for file in files if file.part == "dataset"]:
        return NewGraph(dataset, config.dataset.model_dump() | {"side": side})
    own = [file for file in files if _owning_part(file.part) == side]
    return NewGraph(own, _for_stored_files(config.reading(side)).model_dump(mode="json"))


def _owning_part(part: str) -> str:
    return part.removesuffix("_attributes")


def _for_stored_files(settings: ReadingSettings) -> ReadingSettings:
    names = tuple(map(stored_name, settings.attribute_files))
    return settings.model_copy(update={"attribute_files": names})


def _check(upload: Upload, path: Path, settings: ReadingSettings) -> None:
    if upload.part.endswith("attributes"):
        settings = settings.of_attributes()
    if upload.part.startswith("dangling"):
        check_beginning(path, "ids", upload.part, settings)
    else:
        links = upload.part in ("seeds", "gold")
        check_beginning(path, "links" if links else "graph", upload.part, settings)
