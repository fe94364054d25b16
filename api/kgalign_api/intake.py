"""From a form to a queued job or graph. What a file's beginning shows is refused here."""

from pathlib import Path

from kgalign.answer import SIDES, Side
from kgalign.config import parse_config
from kgalign.errors import InputError
from kgalign.formats.beginning import check_beginning
from kgalign.formats.settings import ReadingSettings
from kgalign.settings import checked
from kgalign.store.graphs import add_graph
from kgalign.store.jobs import NewGraph, Submission, submit_job
from kgalign.store.rows import Row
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
    "seeds": Part("file", "Links that are already known."),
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
    config = parse_config(form.config)
    for side in SIDES:
        uploaded = any(_owning_part(upload.part) == side for upload in form.uploads)
        if not (form.has(side) or form.has(f"{side}_id")) or (uploaded and form.has(f"{side}_id")):
            cause = (
                f"Send either the file `{side}` or the field `{side}_id`, as multipart/form-data."
            )
            raise InputError(cause, part=side)
        if not uploaded and config.overrides.get(side):
            cause = f"An uploaded graph keeps its reading settings. Leave out those for {side}."
            raise InputError(cause, part="config")

    def check(upload: Upload, path: Path) -> None:
        _check(upload, path, _for_stored_files(config.reading(_owning_part(upload.part))))

    with storing(service.store, form.uploads, check) as files:
        graphs: dict[Side, NewGraph | str] = {}
        for side in SIDES:
            own = [file for file in files if _owning_part(file.part) == side]
            settings = _for_stored_files(config.reading(side)).model_dump(mode="json")
            graphs[side] = NewGraph(own, settings) if own else form.texts[f"{side}_id"].strip()
        lists = [file for file in files if _owning_part(file.part) not in SIDES]
        submission = Submission(graphs, lists, config.as_dict(), idempotency_key)
        job = submit_job(service.store, service.owner, submission)
        service.dispatcher.dispatch(job["id"])
    return job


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
