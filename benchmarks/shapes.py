"""Generated tasks of awkward shapes, and a task's source in every format that can be read."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import pyoxigraph as ox

from kgalign.evaluation.generator import GeneratedTask, generate
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.text import joined, positions, text

BARE = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
SYLLABLES = np.array([a + b for a in "bdfgklmnprstvz" for b in "aeiou"], object)
XLSX_ROWS = 1_000_000


def _changed(task: GeneratedTask, change: Callable[[Graph], Graph]) -> GeneratedTask:
    return replace(task, source=change(task.source), target=change(task.target))


def dense(entities: int) -> GeneratedTask:
    return generate(entities // 5, triples_per_entity=50)


def hubs(entities: int) -> GeneratedTask:
    """Every entity also points to one of five seeds, as it might to its class or country."""
    task = generate(entities)

    def with_hubs(graph: Graph, seeds: pa.Array) -> Graph:
        node = np.arange(graph.nodes)
        rows = np.column_stack([node, 0 * node, positions(seeds[:5], graph.ids)[node % 5]])
        return replace(graph, triples=np.concatenate([graph.triples, rows]))

    source, target = task.seeds.source, task.seeds.target
    return replace(
        task, source=with_hubs(task.source, source), target=with_hubs(task.target, target)
    )


def lopsided(entities: int) -> GeneratedTask:
    """The source is the twentieth of its graph that has the most edges."""
    task = generate(entities)
    ends = task.source.triples[:, ::2]
    degree = np.bincount(ends.ravel())
    triples = task.source.triples[(degree >= np.quantile(degree, 0.95))[ends].all(axis=1)]
    kept = task.source.ids.take(np.unique(triples[:, ::2]))

    def within(links: Links) -> Links:
        rows = pc.is_in(links.source, kept)
        return Links(links.source.filter(rows), links.target.filter(rows))

    source = replace(task.source, triples=triples)
    return GeneratedTask(
        source, task.target, within(task.seeds), within(task.gold), *[kept[:0]] * 2
    )


def many_relations(entities: int) -> GeneratedTask:
    """Each relation is split at random, until there is about one for every two entities."""

    def split(graph: Graph) -> Graph:
        triples, parts = graph.triples.copy(), max(1, entities // 600)
        triples[:, 1] = triples[:, 1] * parts + np.random.default_rng(0).integers(
            parts, size=len(triples)
        )
        names = text([f"r{number}" for number in range(parts * len(graph.relations))])
        return replace(graph, relations=names, triples=triples)

    return _changed(generate(entities), split)


def _write_texts(task: GeneratedTask, folder: Path, words: dict[str, int]) -> None:
    """Attributes of so many words each. A counterpart has the same but for a tenth of them."""
    random, count = np.random.default_rng(0), task.source.nodes
    vocabulary = text(random.choice(SYLLABLES, (count, 3)).sum(axis=1))
    links = [
        positions(pa.concat_arrays([getattr(task.seeds, side), getattr(task.gold, side)]), ids)
        for side, ids in (("source", task.source.ids), ("target", task.target.ids))
    ]
    tables: dict[str, list[pa.Table]] = {"source": [], "target": []}
    for attribute, length in words.items():
        drawn = (count ** random.random((2, count, length)) - 1).astype(np.int32)
        same = random.random((len(links[0]), length)) > 0.1
        drawn[1, links[1]] = np.where(same, drawn[0, links[0]], drawn[1, links[1]])
        for side, own in zip(tables, drawn, strict=True):
            lists = pa.FixedSizeListArray.from_arrays(vocabulary.take(own.ravel()), length)
            values = pc.binary_join(lists.cast(pa.large_list(vocabulary.type)), text([" "])[0])
            columns = getattr(task, side).ids, text([attribute] * count), values
            tables[side].append(pa.table(columns, ["id", "attribute", "literal"]))
    for side, parts in tables.items():
        pyarrow.csv.write_csv(pa.concat_tables(parts), folder / f"{side}_attributes.tsv", BARE)


SHAPES: dict[str, tuple[Callable[[int], GeneratedTask], dict[str, int]]] = {
    "plain": (generate, {}),
    "dense": (dense, {}),
    "hubs": (hubs, {}),
    "lopsided": (lopsided, {}),
    "many-relations": (many_relations, {}),
    "names": (generate, {"label": 3, "place": 1}),
    "long-literals": (generate, {"label": 3, "abstract": 150}),
}


def write_shape(shape: str, entities: int, folder: Path) -> None:
    make, words = SHAPES[shape]
    task = make(entities)
    task.write(folder)
    if words:
        _write_texts(task, folder, words)


def write_formats(graph: Graph, folder: Path) -> dict[str, Path]:
    texts = graph.ids, graph.relations, graph.ids
    columns = [own.take(rows) for own, rows in zip(texts, graph.triples.T, strict=True)]
    table = pa.table(columns, ["head", "relation", "tail"])
    suffixes = "tsv", "csv", "parquet", "xlsx", "nt", "ttl", "rdf", "jsonld"
    paths = {suffix: folder / f"graph.{suffix}" for suffix in suffixes}
    pyarrow.csv.write_csv(table, paths["tsv"], BARE)
    pyarrow.csv.write_csv(table, paths["csv"])
    pyarrow.parquet.write_table(table, paths["parquet"])
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in zip(*(column[:XLSX_ROWS].to_pylist() for column in columns), strict=True):
        sheet.append(row)
    book.save(paths["xlsx"])
    lines = joined(*(part for c in columns for part in ("<http://x.example/", c, "> ")), ".\n")
    paths["nt"].write_text("".join(lines.to_pylist()))
    for suffix in ("ttl", "rdf", "jsonld"):
        ox.serialize(ox.parse(path=paths["nt"]), paths[suffix], prefixes={"x": "http://x.example/"})
    return paths
