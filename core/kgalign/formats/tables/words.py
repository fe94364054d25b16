"""What people call their columns."""

import re
from unicodedata import normalize

from kgalign.graph.labels import LABEL_NAMES


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


SOURCE = _words("source src from left entity1 e1 node1 id1 uri1 kg1 ltable lhs subject subj ent1")
TARGET = _words("target tgt dst to right entity2 e2 node2 id2 uri2 kg2 rtable rhs object obj ent2")
HEAD = SOURCE | _words("head h s start entity node")
ATTRIBUTE = _words("attribute attr")
RELATION = ATTRIBUTE | _words("relation rel r predicate pred p property prop relationship")
WEAK_RELATION = _words("edge type label link verb key")
"""These name a relation between a head and a tail, but an attribute beside an id."""
TAIL = TARGET | _words("tail t o end destination value literal")
ID = ("id", "uri", "iri", "identifier", "entity", "entityid", "recordid", "recid", "key", "sku")
"""In order of preference."""
TOTAL = _words("total totals grandtotal sum summe gesamt totale totaal")
DECISION = _words(
    "label match ismatch matched matching same issame gold correct iscorrect decision verdict"
    " duplicate isduplicate matchlabel matchstatus judgement judgment"
)
SCORE = _words("score probability prob confidence similarity matchprobability matchscore")
FIELD = _words(
    "surname given forename first last address street city town postcode zip zipcode email phone"
    " telephone mobile company organisation organization country state dob birthdate description"
    " author artist brand price year"
)
"""What the columns of a list of people, places or products are called, besides `…name`."""
NEO4J_FIELD = re.compile(
    r"(?i)(?P<name>[^:]*):(?P<kind>(START[_ ]|END[_ ])?ID|TYPE|LABEL|IGNORE|(string|char|int|long"
    r"|short|byte|float|double|boolean|point|date|(local)?(date)?time|duration)(\[\])?)"
    r"(\((?P<group>[^)]*)\))?(\{.*\})?"
)


def word(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def stem(name: str) -> str:
    """The word, less what only says that the column holds ids: "Head entity ID" gives "head"."""
    return re.sub("(?<=.)(entity|node|type)?(id|uri|iri|name)?$", "", word(name), count=1)


def find(names: list[str], words: frozenset[str]) -> int | None:
    """The first column with such a name, those of ids before those of names."""
    found = [place for place, name in enumerate(names) if stem(name) in words]
    return min(found, key=lambda place: word(names[place]).endswith("name"), default=None)


def is_wordy(cell: str) -> bool:
    """Could name a column, as an IRI, a number or a code such as Q42 would not."""
    coded = re.search(r"\d|://|^[<\"]|^[\w-]*:\S", cell)
    return not coded or stem(cell) in (HEAD | TAIL) - {"e1", "e2"}


def is_numbered(names: list[str]) -> bool:
    """Names that a program made up: 0 1 2, V1 V2 V3, column_1 column_2."""
    prefix = re.sub("[01]$", "", names[0])
    return word(prefix) in ("", "v", "x", "col", "column", "field") and any(
        names == [f"{prefix}{first + place}" for place in range(len(names))] for first in (0, 1)
    )


def is_id(name: str) -> bool:
    return id_named([name]) is not None


def is_field(name: str) -> bool:
    """Whether a column of a list of records is often called so, as in "Phone number"."""
    plain = re.sub("(?<=.)(number|no|address)$", "", word(name))
    named = re.search(r"(?i:(^|[\W_]|first|last|family|given|company)name)$|[a-z]Name$", name)
    return is_wordy(name) and (bool(named) or plain in FIELD or plain in LABEL_NAMES)


def names_fields(cells: list[str]) -> bool:
    """Whether this is the header of a list of records: words, the first or half of them usual."""
    usual = list(map(is_field, cells))
    return any(usual) and all(map(is_wordy, cells)) and (usual[0] or 2 * sum(usual) >= len(cells))


def neo4j_field(title: str) -> re.Match[str] | None:
    """The `name`, `kind` and `group` in a title such as `code:ID(Airport)`."""
    return NEO4J_FIELD.fullmatch(normalize("NFKC", title))


def is_neo4j(cells: list[str]) -> bool:
    """Whether this is a header of Neo4j's importer, and not just a prefixed name like `dc:id`."""
    found = filter(None, map(neo4j_field, cells))
    return any(
        f["kind"].upper().endswith("ID") and (f["kind"].isupper() or f["group"] or not f["name"])
        for f in found
    )


def names_columns(cells: list[str]) -> bool:
    if is_neo4j(cells) or (names_fields(cells) and sum(map(is_field, cells)) > 1):
        return True
    known = HEAD | RELATION | TAIL | {*ID, *LABEL_NAMES}
    hits = sum(is_wordy(cell) and stem(cell) in known for cell in cells if len(cell) > 1)
    wordy = [cell for cell in cells if cell and is_wordy(cell)]
    return len(wordy) > 1 and (hits > 0 or bool(fact_places(cells)) or id_named(cells) is not None)


def fact_places(names: list[str]) -> tuple[int, ...]:
    """The columns that a header calls head, relation and tail, or () if it does not."""
    head, tail = find(names, HEAD), find(names, TAIL)
    relation = find(names, RELATION)
    if head is None and relation is not None and len(names) == 3:
        head = id_named(names)
    if head is None or tail is None or not all(is_wordy(names[p]) for p in (head, tail)):
        return ()
    if relation is None and "id" not in map(word, names):
        relation = find(names, WEAK_RELATION)
    if relation is None:
        return (head, tail) if len(names) == 2 else ()
    return (head, relation, tail) if len({head, relation, tail}) == 3 else ()


def id_named(names: list[str]) -> int | None:
    plain = [word(name) for name in names]
    if "id" in plain:
        return plain.index("id")
    if names and re.search(r"(?i:[\W_](id|uri|iri|key))$|[a-z]I[Dd]$", names[0]):
        return 0
    return next((plain.index(word) for word in ID if word in plain), None)
