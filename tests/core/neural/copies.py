"""Small tasks that any working model can learn."""

from kgalign.evaluation.generator import generate
from kgalign.graph.links import Links
from tests.core.graphs import graph, triples_of


def worn_copy(entities):
    """A graph, a renamed copy that lacks a fifth of its triples, seeds and gold."""
    source = generate(entities).source
    links = [(name, f"copy of {name}") for name in source.ids.to_pylist()]
    kept = [row for i, row in enumerate(triples_of(source)) if i % 5]
    renamed = [[f"copy of {cell}" for cell in row] for row in kept]
    target = graph(renamed, alone=[b for _, b in links])
    return source, target, Links.of(links[::2]), Links.of(links[1::2])
