"""The terms of RDF, OWL, SKOS and other standard vocabularies that the readers understand."""

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    "wikibase": "http://wikiba.se/ontology#",
}
"""The vocabularies that describe other vocabularies. Their own terms are never entities."""
PREFIXES = NAMESPACES | {
    "dbo": "http://dbpedia.org/ontology/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "obo": "http://purl.obolibrary.org/obo/",
    "schema": "http://schema.org/",
}
BLANK = "_:"
"""How the id of a blank node begins."""


def expanded(name: str) -> str:
    """The IRI of a prefixed name such as `owl:Class`. Any other name stays as it is."""
    prefix, colon, local = name.partition(":")
    return PREFIXES[prefix] + local if colon and prefix in PREFIXES else name


def terms(names: str) -> list[str]:
    """Each of the space-separated prefixed names and its IRI, since tables hold either."""
    return [spelling for name in names.split() for spelling in (name, expanded(name))]


TYPE = terms("rdf:type")
SUBCLASS = terms("rdfs:subClassOf")
SAME = terms("owl:sameAs skos:exactMatch owl:equivalentClass owl:equivalentProperty")
"""The relations which state that two nodes are one thing."""
