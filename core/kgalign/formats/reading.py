"""Reading graphs, links and lists of ids."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv as csv

from kgalign.graph.builder import GraphBuilder
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.report import ReadingReport
from kgalign.graph.text import TEXT, text

READER_VERSION = 1


def _table(path: str | Path, width: int) -> list[pa.Array]:
    names = [str(i) for i in range(width)]
    table = csv.read_csv(
        str(path),
        csv.ReadOptions(column_names=names),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
    )
    return [text(column) for column in table.columns]


def read_graph(*paths: str | Path, part: str | None = None, **settings: Any) -> Graph:
    builder = GraphBuilder()
    for path in paths:
        if {".nt", ".ttl"} & set(Path(path).suffixes):
            import pyoxigraph as ox

            rows: dict[bool, list[tuple[str, str, str]]] = {True: [], False: []}
            for q in ox.parse(pa.input_stream(str(path)).read(), ox.RdfFormat.TURTLE, lenient=True):
                terms: list[Any] = [q.subject, q.predicate, q.object]
                s, p, o = (str(t) if isinstance(t, ox.BlankNode) else t.value for t in terms)
                rows[isinstance(q.object, ox.Literal)].append((s, p, o))
            builder.add_triples(*(text([r[i] for r in rows[False]]) for i in range(3)))
            builder.add_literals(*(text([r[i] for r in rows[True]]) for i in range(3)))
        else:
            builder.add_triples(*_table(path, 3))
    return builder.build(ReadingReport(format="tsv"))


def read_links(path: str | Path, part: str | None = None, **settings: Any) -> Links:
    source, target = _table(path, 2)
    return Links(source, target)


def read_ids(path: str | Path, part: str | None = None, **settings: Any) -> pa.Array:
    return text(Path(path).read_text("utf-8").splitlines())
