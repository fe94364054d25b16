"""Which nodes are entities, and so get an answer."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import pyarrow.compute as pc

from kgalign.arrays import Codes, Flags
from kgalign.graph.roles import ROLE_NAMES, Role, declared_classes
from kgalign.graph.statements import Statements
from kgalign.graph.terms import SUBCLASS, TYPE, expanded
from kgalign.graph.text import among, flags

EntityKind: TypeAlias = Literal["instances", "classes", "properties", "all"]
ROLES: dict[EntityKind, list[Role]] = {
    "instances": [Role.INSTANCE],
    "classes": [Role.CLASS],
    "properties": [Role.PROPERTY],
    "all": [Role.INSTANCE, Role.CLASS, Role.PROPERTY],
}
CLASSES_PER_INSTANCE = 3
"""A graph is an ontology when it defines more than this many classes for each instance."""


def entity_kind(statements: Statements, roles: Codes, classes: Sequence[str]) -> EntityKind:
    """The kind of entity where the user states none: what `classes` hold, or what the graph is."""
    if classes:
        held = set(roles[_members(statements, _with_subclasses(statements, classes))].tolist())
        kinds = [kind for kind, own in ROLES.items() if kind != "all" and own[0] in held]
        if kinds:
            return kinds[0] if len(kinds) == 1 else "all"
    if not (roles == Role.CLASS).any():
        return "instances"
    described = statements.marked(statements.triples[:, 0], statements.literals[:, 0])
    instances = np.count_nonzero(described & (roles == Role.INSTANCE))
    defined = np.count_nonzero(declared_classes(statements) & (roles == Role.CLASS))
    return "classes" if defined > CLASSES_PER_INSTANCE * instances else "instances"


def choose_entities(
    statements: Statements,
    roles: Codes,
    kind: EntityKind,
    classes: Sequence[str],
    prefixes: Sequence[str],
) -> tuple[Flags, dict[str, int]]:
    """(nodes,) which are entities, and how many of the others there are for each reason."""
    of_kind = np.isin(roles, ROLES[kind])
    chosen = np.full(len(roles), not prefixes)
    for prefix in {*prefixes, *map(expanded, prefixes)}:
        chosen |= flags(pc.starts_with(statements.ids, prefix))
    if classes:
        wanted = _with_subclasses(statements, classes)
        chosen &= wanted | _members(statements, wanted)
    counts = np.bincount(roles[~of_kind], minlength=len(Role))
    reasons = {ROLE_NAMES[role]: int(counts[role]) for role in Role}
    reasons["nodes outside `classes` or `prefixes`"] = int((of_kind & ~chosen).sum())
    return of_kind & chosen, {reason: count for reason, count in reasons.items() if count}


def _with_subclasses(statements: Statements, classes: Sequence[str]) -> Flags:
    bare = [name.strip("<>") for name in classes]
    wanted = among(statements.ids, [*classes, *bare, *map(expanded, bare)])
    narrower, _, broader = statements.edges(SUBCLASS).T
    while (more := wanted[broader] & ~wanted[narrower]).any():
        wanted[narrower[more]] = True
    return wanted


def _members(statements: Statements, classes: Flags) -> Flags:
    member, _, class_ = statements.edges(TYPE).T
    return statements.marked(member[classes[class_]])
