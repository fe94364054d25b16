"""Every feature of the library, the command line and the HTTP API, run once on one task.

Each function yields a feature's name and a call that uses it, and goes on once that has been made.
"""

import subprocess
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import kgalign
from benchmarks.shapes import write_formats
from benchmarks.tasks import KGALIGN
from kgalign.evaluation.metrics import measure
from kgalign.formats.exports import EXPORTS
from kgalign.methods.registry import methods
from kgalign.review import Decision
from tests.api.services import Service

Features = Iterator[tuple[str, Callable[[], Any]]]
PARTS = ("source", "target", "source_attributes", "target_attributes", "seeds", "gold")
SETTINGS = {"name_meanings": "never"}
APPROXIMATE = {"exact_search_limit": 0}
"""Exact search is quadratic, which is why it stops at that limit."""
ASKED = 100
"""Entities, for the features that take one at a time."""


def parts_of(task: Path) -> dict[str, Path]:
    return {part: path for part in PARTS for path in task.glob(f"{part}.*")}


def _read(files: dict[str, Path]) -> tuple[Any, Any, Any]:
    graphs = (
        kgalign.read_graph(files[side], attributes=[p for k, p in files.items() if f"{side}_" in k])
        for side in ("source", "target")
    )
    return *graphs, kgalign.read_links(files["seeds"]) if "seeds" in files else None


def formats(task: Path) -> Features:
    with TemporaryDirectory() as folder:
        for suffix, path in write_formats(_read(parts_of(task))[0], Path(folder)).items():
            yield f"read {suffix}", partial(kgalign.read_graph, path)


def training(task: Path) -> Features:
    given = _read(parts_of(task))
    for name, method in methods().items():
        if "epochs" in method.settings.model_fields:
            yield name, partial(kgalign.align, *given, method=name, **APPROXIMATE)


def library(task: Path) -> Features:
    files, made = parts_of(task), {}
    yield "read", lambda: made.update(given=_read(files))
    yield "align", lambda: made.update(alignment=kgalign.align(*made["given"], **SETTINGS))
    alignment = made["alignment"]
    yield "to review", partial(alignment.worth_reviewing, ASKED)
    pairs = [(a.entity, a.candidates[0].entity) for a in alignment.worth_reviewing(ASKED)]
    yield "look-ups", lambda: [alignment.answer(source, "source") for source, _ in pairs]
    yield "explanations", lambda: [alignment.explain(*pair) for pair in pairs]
    yield "iterate", partial(deque, alignment, 0)
    yield "to_arrow", alignment.to_arrow
    yield "metrics", partial(measure, alignment, kgalign.read_links(files["gold"]))
    for name in EXPORTS:
        yield f"export {name}", lambda name=name: deque(alignment.export(name), 0)
    decisions = [Decision(decision="reject", source=s, target=t) for s, t in pairs]
    yield "align again", partial(kgalign.align, *made["given"], decisions=decisions, **SETTINGS)


def _command(files: dict[str, Path], out: Path, *command: str) -> Callable[[], Any]:
    options = [f"--{p.replace('_', '-')}={files[p]}" for p in PARTS[2:-1] if p in files]
    options += [f"--out={out}", *(f"--set={key}={value}" for key, value in SETTINGS.items())]
    whole = [KGALIGN, *command, files["source"], files["target"], *options]
    return partial(subprocess.run, whole, check=True, capture_output=True)


def command_line(task: Path) -> Features:
    yield "--help", partial(subprocess.run, [KGALIGN, "--help"], check=True, capture_output=True)
    with TemporaryDirectory() as folder:
        yield "align", _command(parts_of(task), Path(folder, "out.tsv"), "align")


def http(task: Path, service: Service) -> Features:
    def send(method: str, path: str, **options: Any) -> Callable[[], Any]:
        return lambda: service.http.request(method, path, **options).raise_for_status()

    def download(path: str) -> None:
        with service.http.stream("GET", path) as response:
            deque(response.raise_for_status().iter_raw(), 0)

    def each(paths: list[str]) -> Callable[[], Any]:
        return lambda: [send("GET", path)() for path in paths]

    files, made = parts_of(task), {}
    yield "kgalign submit", _command(files, service.folder / "out.tsv", "submit", service.url)
    service.clear()
    sent = {part: (path.name, path.read_bytes()) for part, path in files.items()}
    yield "job", lambda: made.update(service.run(sent, SETTINGS))
    job = f"/jobs/{(id_ := made['id'])}"
    yield "to review", send("GET", f"{job}/review")
    answers = service.get(f"{job}/review", limit=ASKED)["items"]
    pairs = [{"source": a["entity"], "target": a["candidates"][0]["entity"]} for a in answers]
    ids = [{side: quote(id_, safe="") for side, id_ in pair.items()} for pair in pairs]
    names = [(answer["label"] or answer["entity"]) for answer in answers]
    for feature, path in (
        ("look-ups", f"/alignments/{{source}}?side=source&job={id_}"),
        ("explanations", f"{job}/explanation?source={{source}}&target={{target}}"),
        ("neighbourhoods", f"{job}/neighbourhood?side=source&entity={{source}}&beside={{target}}"),
    ):
        yield feature, each([path.format(**pair) for pair in ids])
    yield "searches", each([f"{job}/alignments?limit=20&q={quote(name[-4:])}" for name in names])
    filters = "side=target&verdict=matched&sort=label", "sort=outcome", "min_probability=0.9"
    yield "lists", each([f"{job}/alignments?limit=1000&{query}" for query in filters])
    entities = {"entities": [pair["source"] for pair in pairs]}
    yield "batch look-up", send("POST", f"{job}/alignments/lookup", json=entities)
    queries = ",".join(f'"{n}": {{"query": "{quote(name, " ")}"}}' for n, name in enumerate(names))
    yield "reconcile", send("POST", f"{job}/reconcile/source", data={"queries": f"{{{queries}}}"})
    yield "histogram", send("GET", f"{job}/histogram")
    for name in EXPORTS:
        yield f"export {name}", partial(download, f"{job}/export?format={name}")
    yield "decide", send("POST", f"{job}/decisions", json={"decision": "accept", **pairs[0]})
    rejections = "".join("reject\t{source}\t{target}\n".format(**pair) for pair in pairs[1:])
    table = {"file": ("decisions.tsv", f"decision\tsource\ttarget\n{rejections}".encode())}
    yield "import decisions", send("POST", f"{job}/decisions/import", files=table)
    yield "export, reviewed", partial(download, f"{job}/export")
    yield "job again", lambda: made.update(service.run(None, based_on=id_))
    yield "differences", send("GET", f"{job}/differences?other={made['id']}")
    yield "delete", service.clear
