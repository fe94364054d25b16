"""Turning the nodes that only hold a name or a definition into literals of what they describe."""

from kgalign.arrays import Flags
from kgalign.graph.statements import Statements, equal_pairs
from kgalign.graph.terms import expanded, terms
from kgalign.graph.text import among, text

SKOS_LABELS = {
    spelling: expanded(f"skos:{name}")
    for name in ("prefLabel", "altLabel", "hiddenLabel")
    for spelling in terms(f"skosxl:{name}")
}
"""The plain SKOS attribute that each SKOS-XL relation stands for."""
OTHER_TERMS = terms("oboInOwl:hasBroadSynonym oboInOwl:hasNarrowSynonym")
"""These name a broader or narrower concept, so that as evidence they point at the wrong one."""
TO_HOLDER = [
    *SKOS_LABELS,
    *OTHER_TERMS,
    *terms("oboInOwl:hasSynonym oboInOwl:hasExactSynonym oboInOwl:hasRelatedSynonym"),
    *terms("oboInOwl:hasDefinition"),
]
"""The relations that lead from a concept to a node which holds one of its texts."""
TO_NOTE = terms("skos:definition skos:scopeNote skos:note oboInOwl:hasDbXref")
"""These lead to such a node, or to a document that is a thing in its own right."""
HELD_TEXT = terms("skosxl:literalForm rdfs:label rdf:value")
HOLDER_CLASSES = terms("skosxl:Label oboInOwl:Synonym oboInOwl:Definition oboInOwl:DbXref")
AXIOM_CLASSES = terms("owl:Axiom owl:Annotation")


def fold_annotations(statements: Statements) -> tuple[Statements, dict[str, int]]:
    """The statements without text holders and axioms, and how many of each kind were left out."""
    holders = statements.typed(HOLDER_CLASSES) | statements.marked(
        statements.edges(TO_HOLDER)[:, 2]
    )
    notes = statements.edges(TO_NOTE)[:, 2]
    valued = statements.literals[_has_attribute(statements, terms("rdf:value")), 0]
    holders |= statements.marked(notes) & statements.marked(valued)
    # Some ontologies call one class the synonym of another.
    holders &= ~statements.typed(terms("owl:Class rdfs:Class skos:Concept"))
    if holders.any():
        links = statements.edges([*TO_HOLDER, *TO_NOTE])
        links = links[holders[links[:, 2]]]
        held = statements.literals[_has_attribute(statements, HELD_TEXT)]
        link, row = equal_pairs(links[:, 2], held[:, 0])
        names = text([SKOS_LABELS.get(name, name) for name in statements.relations.to_pylist()])
        statements = statements.with_literals(links[link, 0], names.take(links[link, 1]), held[row])
    axioms = statements.typed(AXIOM_CLASSES)
    other_terms = _has_attribute(statements, OTHER_TERMS)
    counts = {
        "nodes that hold a name or definition, which their concept now has": holders,
        "annotations of axioms": axioms,
        "broader or narrower synonyms, which name another concept": other_terms,
    }
    left_out = {reason: int(marks.sum()) for reason, marks in counts.items() if marks.any()}
    return statements.without(holders | axioms, other_terms), left_out


def _has_attribute(statements: Statements, attributes: list[str]) -> Flags:
    """(literals,) whether each has one of the attributes."""
    return among(statements.attributes, attributes)[statements.literals[:, 1]]
