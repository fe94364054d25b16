"""Reading a graph's files, once: the parsed arrays are kept in the blob store."""

from typing import Any

from sqlalchemy import update

from kgalign.errors import InputError
from kgalign.evaluation.datasets import load_dataset_graph
from kgalign.formats.reading import READER_VERSION, read_graph
from kgalign.graph.graph import Graph
from kgalign.store.array_file import read_arrays, write_arrays
from kgalign.store.graphs import file_digest
from kgalign.store.packing import pack_graph, unpack_graph
from kgalign.store.problems import input_problem
from kgalign.store.queue import Claim, dequeue, fenced
from kgalign.store.records import StoredFile
from kgalign.store.references import digest_of, keep, new_folders, share
from kgalign.store.rows import find
from kgalign.store.store import Store
from kgalign.store.tables import graphs


def read_uploaded_graph(store: Store, claim: Claim) -> None:
    load_graph(store, claim, claim.id, "file")
    with fenced(store, claim) as connection:
        dequeue(connection, claim.id)


def load_graph(store: Store, claim: Claim, id_: str, part: str) -> Graph:
    """The graph is `ready` afterwards, or `failed` if this raises InputError."""
    with fenced(store, claim) as connection:
        row = find(connection, graphs, claim.owner, id_)
        files = [StoredFile(**file) for file in row["files"]]
        digest = digest_of(row["digest"], list(map(file_digest, files)), READER_VERSION)
        key = share(connection, claim.owner, id_, digest)
    if key:
        graph = unpack_graph(read_arrays(store.blobs.fetch(key)))
    else:
        try:
            graph = _read(store, files, row["config"], part)
        except InputError as error:
            _record(store, claim, id_, state="failed", error=input_problem(error).model_dump())
            raise
        _cache(store, claim, id_, digest, graph)
    _record(store, claim, id_, state="ready", report=graph.report.model_dump(mode="json"))
    return graph


def _read(store: Store, files: list[StoredFile], config: dict[str, Any], part: str) -> Graph:
    paths = [store.blobs.fetch(file.key) for file in files if not file.holds_attributes]
    if files[0].part == "dataset":
        return load_dataset_graph(paths[0], **config)
    attributes = [store.blobs.fetch(file.key) for file in files if file.holds_attributes]
    return read_graph(*paths, attributes=attributes, part=part, **config)


def _cache(store: Store, claim: Claim, id_: str, digest: str, graph: Graph) -> None:
    with new_folders(store, 1) as [folder]:
        key = f"{folder}/graph.arrow"
        with store.blobs.writing(folder):
            write_arrays(store.blobs.new(key), pack_graph(graph))
            store.blobs.save(key)
        with fenced(store, claim) as connection:
            keep(connection, claim.owner, id_, digest, key)


def _record(store: Store, claim: Claim, id_: str, **columns: object) -> None:
    with fenced(store, claim) as connection:
        connection.execute(update(graphs).where(graphs.c.id == id_).values(**columns))
