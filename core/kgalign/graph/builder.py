"""From rows of text to a graph."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.graph.entities import chosen_nodes, schema_nodes
from kgalign.graph.fingerprints import fingerprints
from kgalign.graph.graph import Graph
from kgalign.graph.labels import choose_labels
from kgalign.graph.report import ReadingReport
from kgalign.graph.text import flags
from kgalign.graph.vocabulary import Vocabulary
from kgalign.packed import distinct_rows

BLANK = "_:"
"""How the id of a blank node begins."""


class GraphBuilder:
    """Takes facts in batches of Arrow text without nulls, and builds one graph of them."""

    def __init__(self) -> None:
        self._ids, self._relations = Vocabulary(), Vocabulary()
        self._attributes, self._values = Vocabulary(), Vocabulary()

    def add_nodes(self, ids: pa.Array) -> None:
        """Nodes that exist even if no fact names them."""
        self._ids.add("alone", ids)

    def add_triples(self, heads: pa.Array, relations: pa.Array, tails: pa.Array) -> None:
        self._ids.add("head", heads)
        self._relations.add("relation", relations)
        self._ids.add("tail", tails)

    def add_literals(self, subjects: pa.Array, attributes: pa.Array, values: pa.Array) -> None:
        self._ids.add("subject", subjects)
        self._attributes.add("attribute", attributes)
        self._values.add("value", values)

    def build(
        self, report: ReadingReport, classes: Sequence[str] = (), prefixes: Sequence[str] = ()
    ) -> Graph:
        """`classes` and `prefixes` narrow which nodes are entities."""
        ids, relations = self._ids.finish(), self._relations.finish()
        attributes, values = self._attributes.finish(), self._values.finish()
        triples = distinct_rows(
            self._ids.pop("head"), self._relations.pop("relation"), self._ids.pop("tail")
        ).T
        literals = distinct_rows(
            self._ids.pop("subject"), self._attributes.pop("attribute"), self._values.pop("value")
        ).T
        blank = flags(pc.starts_with(ids, BLANK))
        hashes = fingerprints(ids, blank, relations, triples, attributes, values, literals)
        entity = ~blank & ~schema_nodes(ids, relations, attributes, triples)
        entity &= chosen_nodes(ids, relations, triples, classes, prefixes)
        if not entity.all():
            order = np.argsort(~entity, kind="stable")
            place = np.empty(len(ids), np.int32)
            place[order] = np.arange(len(ids))
            ids, hashes = ids.take(order), hashes[order]
            for column in (triples[:, 0], triples[:, 2], literals[:, 0]):
                column[:] = place[column]
        entities = int(entity.sum())
        counts = {
            "entities": entities,
            "other_nodes": len(ids) - entities,
            "relations": len(relations),
            "triples": len(triples),
            "attributes": len(attributes),
            "literals": len(literals),
        }
        return Graph(
            ids=ids,
            entities=entities,
            fingerprints=hashes,
            labels=choose_labels(len(ids), attributes, values, literals),
            relations=relations,
            triples=triples,
            attributes=attributes,
            values=values,
            literals=literals,
            report=report.model_copy(update=counts),
        )
