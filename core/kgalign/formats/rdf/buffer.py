"""From Oxigraph's quads to facts."""

from collections.abc import Iterable
from typing import Any

import pyoxigraph as ox

from kgalign.formats.facts import Facts
from kgalign.graph.text import text


class QuadBuffer:
    """Gathers quads as columns of text. Graph names, and triples used as terms, are dropped."""

    def __init__(self) -> None:
        self._edges: list[str] = []
        self._literals: list[str] = []

    def extend(self, quads: Iterable[ox.Quad]) -> int:
        """Returns how many there were. Those before a syntax error are kept."""
        count = 0
        for count, quad in enumerate(quads, 1):  # noqa: B007
            node: Any = quad.subject
            subject = node.value if type(node) is ox.NamedNode else str(node)
            node = quad.object
            if (kind := type(node)) is ox.NamedNode:
                self._edges += subject, quad.predicate.value, node.value
            elif kind is ox.Literal:
                tag = f"@{name}" if (name := node.language) else f"^^{node.datatype.value}"
                self._literals += subject, quad.predicate.value, node.value, tag
            elif kind is ox.BlankNode:
                self._edges += subject, quad.predicate.value, str(node)
        return count

    def facts(self) -> list[Facts]:
        head, relation, tail = (text(self._edges[place::3]) for place in range(3))
        subject, attribute, value, tag = (text(self._literals[place::4]) for place in range(4))
        return [Facts(head, relation, tail, False), Facts(subject, attribute, value, True, tag)]
