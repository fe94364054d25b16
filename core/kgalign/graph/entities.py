"""Which nodes are entities, and so get an answer."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags, Indices
from kgalign.graph.text import ABSOLUTE_IRI, flags, text

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
}


def _spellings(*names: str) -> list[str]:
    """Tables often hold the prefixed name where RDF has the IRI."""
    return [*names, *(NAMESPACES[name.split(":")[0]] + name.split(":")[1] for name in names)]


TYPE = _spellings("rdf:type")
SUBCLASS = _spellings("rdfs:subClassOf")
SCHEMA_RELATIONS = SUBCLASS + _spellings(
    *("rdfs:subPropertyOf", "rdfs:domain", "rdfs:range", "owl:equivalentClass"),
    *("owl:equivalentProperty", "owl:inverseOf", "owl:disjointWith", "owl:imports"),
)
SCHEMA_CLASSES = _spellings(
    *("rdfs:Class", "rdfs:Datatype", "rdf:Property", "owl:Class", "owl:Ontology"),
    *("owl:ObjectProperty", "owl:DatatypeProperty", "owl:AnnotationProperty"),
)


def schema_nodes(
    ids: pa.Array, relations: pa.Array, attributes: pa.Array, triples: Indices
) -> Flags:
    """(nodes,) classes and predicates."""
    # Only an IRI names one thing everywhere: relation 7 of a table is not its entity 7.
    predicates = pa.concat_arrays([relations, attributes])
    iris = predicates.filter(pc.match_substring_regex(predicates, ABSOLUTE_IRI))
    if not len(iris):
        return np.zeros(len(ids), np.bool_)
    schema = _among(ids, [*iris.to_pylist(), *_spellings("rdf:nil")])
    member, class_ = _edges(relations, triples, TYPE)
    schema[class_] = True
    schema[member[_among(ids, SCHEMA_CLASSES)[class_]]] = True
    for end in _edges(relations, triples, SCHEMA_RELATIONS):
        schema[end] = True
    return schema


def chosen_nodes(
    ids: pa.Array,
    relations: pa.Array,
    triples: Indices,
    classes: Sequence[str],
    prefixes: Sequence[str],
) -> Flags:
    """(nodes,) those in one of the classes or their subclasses, and with one of the prefixes."""
    chosen = np.full(len(ids), not prefixes)
    for prefix in prefixes:
        chosen |= flags(pc.starts_with(ids, prefix))
    if classes:
        wanted = _among(ids, classes)
        narrower, broader = _edges(relations, triples, SUBCLASS)
        while (more := wanted[broader] & ~wanted[narrower]).any():
            wanted[narrower[more]] = True
        member, class_ = _edges(relations, triples, TYPE)
        chosen &= np.bincount(member[wanted[class_]], minlength=len(ids)) > 0
    return chosen


def _among(texts: pa.Array, names: Sequence[str]) -> Flags:
    return flags(pc.is_in(texts, text(names)))


def _edges(relations: pa.Array, triples: Indices, names: list[str]) -> tuple[Indices, Indices]:
    wanted = _among(relations, names)
    rows = triples[wanted[triples[:, 1]]] if wanted.any() else triples[:0]
    return rows[:, 0], rows[:, 2]
