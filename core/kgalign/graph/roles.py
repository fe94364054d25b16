"""What each node of a graph is: an instance, a class, a property, or part of the scaffolding."""

import re
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Codes, Flags
from kgalign.graph.statements import Statements
from kgalign.graph.terms import NAMESPACES, SAME, SUBCLASS, TYPE, terms
from kgalign.graph.text import ABSOLUTE_IRI, among, flags


class Role(IntEnum):
    INSTANCE = 0
    CLASS = 1
    PROPERTY = 2
    MENTION = 3
    STATEMENT = 4
    VOCABULARY = 5
    BLANK = 6


ROLE_NAMES = {
    Role.INSTANCE: "instances",
    Role.CLASS: "classes",
    Role.PROPERTY: "properties",
    Role.MENTION: "things of other graphs, which are only linked to",
    Role.STATEMENT: "statements, values, references and pages about entities",
    Role.VOCABULARY: "ontology headers and terms of standard vocabularies",
    Role.BLANK: "blank nodes",
}

CLASS_TYPES = terms("rdfs:Class owl:Class")
BETWEEN_CLASSES = [*SUBCLASS, *terms("owl:equivalentClass owl:disjointWith")]
PROPERTY_TYPES = terms(
    "rdf:Property owl:ObjectProperty owl:DatatypeProperty owl:AnnotationProperty"
    " owl:TransitiveProperty owl:SymmetricProperty owl:FunctionalProperty"
    " owl:InverseFunctionalProperty wikibase:Property"
)
BETWEEN_PROPERTIES = terms("rdfs:subPropertyOf owl:equivalentProperty owl:inverseOf")
MAPPINGS = [*SAME, *terms("skos:closeMatch skos:broadMatch skos:narrowMatch skos:relatedMatch")]
STATEMENT_TYPES = terms(
    "rdf:Statement owl:Restriction owl:AllDisjointClasses owl:AllDifferent wikibase:Statement"
    " wikibase:BestRank wikibase:Reference wikibase:Value wikibase:TimeValue"
    " wikibase:QuantityValue wikibase:GlobecoordinateValue"
)
WIKIDATA_STATEMENT = (
    r"^(https?://www\.wikidata\.org/"
    r"(entity/statement/|value/|reference/|\.well-known/|wiki/Special:EntityData/)"
    r"|(wds|wdv|wdref):)"
)
STANDARD_TERM = f"^({'|'.join(f'{name}:|{re.escape(iri)}' for name, iri in NAMESPACES.items())})"


def node_roles(statements: Statements) -> Codes:
    """(nodes,) each node's Role. Where several fit, the one that is assigned last here holds."""
    roles = np.full(len(statements.ids), Role.INSTANCE, np.uint8)
    # Only an IRI names one thing everywhere: relation 7 of a table is not its entity 7.
    predicates = pa.concat_arrays([statements.relations, statements.attributes])
    iris = predicates.filter(pc.match_substring_regex(predicates, ABSOLUTE_IRI))
    if len(iris):
        roles[_classes(statements)] = Role.CLASS
        roles[_properties(statements) | among(statements.ids, iris.to_pylist())] = Role.PROPERTY
        roles[_mentions(statements)] = Role.MENTION
        roles[_statement_nodes(statements)] = Role.STATEMENT
        roles[_vocabulary(statements)] = Role.VOCABULARY
    roles[statements.blank] = Role.BLANK
    return roles


def declared_classes(statements: Statements) -> Flags:
    """(nodes,) the classes that the graph defines, as opposed to those that it merely uses."""
    narrower, _, broader = statements.edges(BETWEEN_CLASSES).T
    return statements.typed(CLASS_TYPES) | statements.marked(narrower, broader)


def _classes(statements: Statements) -> Flags:
    used = statements.edges([*TYPE, *terms("rdfs:domain rdfs:range")])[:, 2]
    return declared_classes(statements) | statements.marked(used)


def _properties(statements: Statements) -> Flags:
    one, _, other = statements.edges(BETWEEN_PROPERTIES).T
    restricted = statements.edges(terms("owl:onProperty"))[:, 2]
    with_ends = statements.edges(terms("rdfs:domain rdfs:range"))[:, 0]
    return statements.typed(PROPERTY_TYPES) | statements.marked(one, other, restricted, with_ends)


def _mentions(statements: Statements) -> Flags:
    """The ends of mappings such as owl:sameAs, of which the graph says nothing but their type."""
    head, _, tail = statements.edges(MAPPINGS).T
    if not len(head):
        return statements.marked()
    telling = ~among(statements.relations, [*MAPPINGS, *TYPE])[statements.triples[:, 1]]
    described = statements.marked(statements.triples[telling, 0], statements.literals[:, 0])
    # A node that states a mapping is the graph's own, unless all that is said is of the other end.
    typed = statements.marked(statements.edges(TYPE)[:, 0])
    own = described | statements.marked(head[typed[head] | ~described[tail]])
    return statements.marked(head, tail) & ~own


def _statement_nodes(statements: Statements) -> Flags:
    found = statements.typed(STATEMENT_TYPES) | _matching(statements, WIKIDATA_STATEMENT)
    # A Wikidata dump describes each item's Wikipedia articles, which have the item's name.
    article, _, item = statements.edges(terms("schema:about")).T
    if len(article):
        items = statements.typed(terms("wikibase:Item"))
        items |= _matching(statements, r"^http://www\.wikidata\.org/entity/")
        site, _, wiki = statements.edges(terms("schema:isPartOf")).T
        is_wiki = _matching(statements, r"^https://[\w.-]*wik[it]\w*\.org/$")[wiki]
        found |= statements.marked(article[items[item]]) & statements.marked(site[is_wiki])
        found |= statements.marked(wiki[is_wiki])
    return found


def _vocabulary(statements: Statements) -> Flags:
    header, _, named = statements.edges(terms("owl:imports owl:versionIRI")).T
    found = statements.typed(terms("owl:Ontology rdfs:Datatype")) | statements.marked(header, named)
    return found | _matching(statements, STANDARD_TERM)


def _matching(statements: Statements, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(statements.ids, pattern))
