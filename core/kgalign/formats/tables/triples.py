"""A table with a fact to a row."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.formats.escapes import unescaped
from kgalign.formats.facts import Facts, split_facts
from kgalign.formats.tables.layout import Layout
from kgalign.graph.text import TEXT, buffers

RDF_LITERAL = r'(?s)^"(.*)"(?:@[A-Za-z]+(?:-[A-Za-z0-9]+)*|\^\^\S+)?$'
IMPLIED = {"triples": "related", "attributes": "label"}
"""The predicate of a table that has two columns."""


def read_triples(layout: Layout) -> Iterator[Facts]:
    grid, places, attributes = layout.grid, layout.places, layout.kind == "attributes"
    roles = ["subject", "attribute", "literal"] if attributes else ["head", "relation", "tail"]
    named = dict(zip(places, roles if len(places) == 3 else roles[::2], strict=True))
    grid.table.report.columns = {t: named.get(p, "ignored") for p, t in enumerate(grid.titles())}
    for batch in grid.batches():
        needed = places[:-1] if attributes else places
        batch = grid.table.complete(batch, needed, f"its {', '.join(roles[:-1])} or {roles[-1]}")
        if grid.names:  # Files joined end to end repeat their header.
            batch = batch.without({place: grid.names[place] for place in places})
        subjects, objects = batch.columns[places[0]], batch.columns[places[-1]]
        if len(places) == 3:
            predicates = _bare(batch.columns[places[1]])
        else:
            predicates = pa.repeat(pa.scalar(IMPLIED[layout.kind], TEXT), len(subjects))
        if not (buffers(objects)[1] == ord('"')).any():
            yield Facts(subjects, predicates, objects, attributes)
        elif attributes:
            yield Facts(subjects, predicates, literal_texts(objects), True)
        else:
            literal = pc.match_substring_regex(objects, RDF_LITERAL)
            yield from split_facts(subjects, predicates, literal_texts(objects), literal)


def literal_texts(cells: pa.Array) -> pa.Array:
    """Cells written as RDF literals give their text. The others stay as they are."""
    literal = pc.match_substring_regex(cells, RDF_LITERAL)
    if not literal.true_count:
        return cells
    texts = pc.replace_substring_regex(cells, RDF_LITERAL, r"\1")
    return pc.if_else(literal, unescaped(texts), cells)


def _bare(predicates: pa.Array) -> pa.Array:
    """Without angle brackets, so that rdf:type and labels are known."""
    if not (buffers(predicates)[1] == ord("<")).any():
        return predicates
    return pc.replace_substring_regex(predicates, "^<(.+)>$", r"\1")
