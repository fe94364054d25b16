"""A table with a fact to a row."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.formats.escapes import unescaped
from kgalign.formats.facts import Facts, split_facts
from kgalign.formats.tables.layout import Layout
from kgalign.graph.text import TEXT, buffers

RDF_LITERAL = r'(?s)^"(?P<text>.*)"(?P<tag>@[A-Za-z]+(?:-[A-Za-z0-9]+)*|\^\^\S+|)$'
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
        subjects, (rows, objects) = batch.columns[places[0]], batch.items(places[-1])
        if len(places) == 3:
            predicates = _bare(batch.columns[places[1]])
        else:
            predicates = pa.repeat(pa.scalar(IMPLIED[layout.kind], TEXT), len(subjects))
        facts = Facts(subjects, predicates, objects, attributes)
        if rows is not None:
            facts = Facts(subjects.take(rows), predicates.take(rows), objects, attributes)
            facts = facts.where(pc.not_equal(objects, ""))
        if attributes:
            yield as_literals(facts)
        elif (written := _written_as_rdf(facts.objects)) is None:
            yield facts
        else:
            yield from split_facts(as_literals(facts), written)


def as_literals(facts: Facts) -> Facts:
    """Cells written as RDF literals give their text and tag. The others stay as they are."""
    cells = facts.objects
    if (written := _written_as_rdf(cells)) is None:
        return replace(facts, literal=True)
    texts, tags = pc.extract_regex(cells, RDF_LITERAL).flatten()
    texts = pc.if_else(written, unescaped(texts.fill_null("")), cells)
    return Facts(facts.subjects, facts.predicates, texts, True, tags.fill_null(""))


def _written_as_rdf(cells: pa.Array) -> pa.Array | None:
    """A mask of the cells that are RDF literals, or None if there is none."""
    if not (buffers(cells)[1] == ord('"')).any():
        return None
    written = pc.match_substring_regex(cells, RDF_LITERAL)
    return written if written.true_count else None


def _bare(predicates: pa.Array) -> pa.Array:
    """Without angle brackets, so that rdf:type and labels are known."""
    if not (buffers(predicates)[1] == ord("<")).any():
        return predicates
    return pc.replace_substring_regex(predicates, "^<(.+)>$", r"\1")
