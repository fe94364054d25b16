"""Small tasks that any working model can learn."""

from kgalign.evaluation.generator import generate
from kgalign.graph.builder import GraphBuilder
from kgalign.graph.links import Links
from kgalign.graph.report import ReadingReport
from kgalign.graph.text import text


def graph_of(triples, alone=()):
    builder = GraphBuilder()
    builder.add_triples(*(text([triple[i] for triple in triples]) for i in range(3)))
    builder.add_nodes(text(alone))
    return builder.build(ReadingReport(format="tsv"))


def triples_of(graph):
    ids, relations = graph.ids.to_pylist(), graph.relations.to_pylist()
    return [(ids[head], relations[r], ids[tail]) for head, r, tail in graph.triples]


def worn_copy(entities):
    """A graph, a renamed copy that lacks a fifth of its triples, seeds and gold."""
    source = generate(entities).source
    links = [(name, f"copy of {name}") for name in source.ids.to_pylist()]
    kept = [row for i, row in enumerate(triples_of(source)) if i % 5]
    target = graph_of([[f"copy of {cell}" for cell in row] for row in kept], [b for _, b in links])
    return source, target, Links.of(links[::2]), Links.of(links[1::2])
