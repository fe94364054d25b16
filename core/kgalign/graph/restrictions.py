"""Turning OWL's class expressions into direct edges between classes.

"Every ventricle is part of some heart" takes a blank node and four triples in RDF. Here it becomes
the one edge `ventricle part_of heart`, which the other ontology's edges can be compared with.
"""

import numpy as np

from kgalign.arrays import Flags, Indices
from kgalign.graph.statements import Statements, equal_pairs
from kgalign.graph.terms import SUBCLASS, expanded, terms
from kgalign.graph.text import among, text

FILLERS = terms("owl:someValuesFrom owl:allValuesFrom owl:hasValue owl:onClass")
TO_PARTS = terms("owl:intersectionOf rdf:first rdf:rest")
"""A class is a subclass of every member of an intersection that it equals or lies within."""


def fold_restrictions(statements: Statements) -> Statements:
    """Named classes get an edge for each restriction and each named part of an intersection."""
    blank = statements.blank
    stated = statements.edges([*SUBCLASS, *terms("owl:equivalentClass owl:intersectionOf")])
    on_property, fillers = statements.edges(terms("owl:onProperty")), statements.edges(FILLERS)
    expression = blank | statements.marked(on_property[:, 0])
    stated = stated[~expression[stated[:, 0]] & expression[stated[:, 2]]]
    owner, part, visited = _parts(statements, stated[:, 0], stated[:, 2], expression)

    named = ~expression[part] & ~among(statements.ids, terms("rdf:nil"))[part]
    subclass = text([expanded("rdfs:subClassOf")] * int(named.sum()))
    statements = statements.with_triples(owner[named], subclass, part[named])

    left, right = equal_pairs(on_property[:, 0], fillers[:, 0])
    restriction, property_, filler = (*on_property[left][:, ::2].T, fillers[right, 2])
    plain = ~blank[property_] & ~expression[filler]
    restriction, property_, filler = restriction[plain], property_[plain], filler[plain]
    whose, which = equal_pairs(part, restriction)
    relations = statements.ids.take(property_[which])
    statements = statements.with_triples(owner[whose], relations, filler[which])
    return statements.without(statements.marked(restriction[which], visited))


def _parts(
    statements: Statements, owner: Indices, part: Indices, expression: Flags
) -> tuple[Indices, Indices, Indices]:
    """Each class with every part of its expressions, and the list nodes that led to the parts."""
    steps = statements.edges(TO_PARTS)
    steps = steps[expression[steps[:, 0]]]
    found, visited = [(owner, part)], [part[:0]]
    while len(part):
        row, step = equal_pairs(part, steps[:, 0])
        visited.append(part[row])
        owner, part = owner[row], steps[step, 2]
        steps = np.delete(steps, step, axis=0)  # So that a list which loops comes to an end.
        found.append((owner, part))
    owners, parts = zip(*found, strict=True)
    return np.concatenate(owners), np.concatenate(parts), np.concatenate(visited)
