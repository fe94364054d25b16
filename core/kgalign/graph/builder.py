"""From rows of text to a graph."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Indices
from kgalign.graph.annotations import fold_annotations
from kgalign.graph.entities import EntityKind, choose_entities, entity_kind
from kgalign.graph.fingerprints import fingerprints
from kgalign.graph.graph import Graph
from kgalign.graph.labels import choose_labels, label_attributes
from kgalign.graph.report import ReadingReport
from kgalign.graph.restrictions import fold_restrictions
from kgalign.graph.roles import node_roles
from kgalign.graph.statements import Statements
from kgalign.graph.tags import pack_tags, plain_tag
from kgalign.graph.vocabulary import Vocabulary
from kgalign.packed import distinct_rows


class GraphBuilder:
    """Takes facts in batches of Arrow text without nulls, and builds one graph of them."""

    def __init__(self) -> None:
        self._ids, self._relations = Vocabulary(), Vocabulary()
        self._attributes, self._values = Vocabulary(), Vocabulary()
        self._tags = {"": 0}
        self._tag_numbers: list[Indices] = []

    def add_nodes(self, ids: pa.Array) -> None:
        """Nodes that exist even if no fact names them."""
        self._ids.add("alone", ids)

    def add_triples(self, heads: pa.Array, relations: pa.Array, tails: pa.Array) -> None:
        self._ids.add("head", heads)
        self._relations.add("relation", relations)
        self._ids.add("tail", tails)

    def add_literals(
        self,
        subjects: pa.Array,
        attributes: pa.Array,
        values: pa.Array,
        tags: pa.Array | None = None,
    ) -> None:
        """A tag is a language such as `@fr`, a datatype such as `^^xsd:int`, or empty."""
        self._ids.add("subject", subjects)
        self._attributes.add("attribute", attributes)
        self._values.add("value", values)
        if tags is None:
            self._tag_numbers.append(np.zeros(len(values), np.int32))
            return
        encoded = tags.dictionary_encode()
        distinct = map(plain_tag, encoded.dictionary.to_pylist())
        numbers = [self._tags.setdefault(tag, len(self._tags)) for tag in distinct]
        self._tag_numbers.append(np.array(numbers, np.int32)[encoded.indices.to_numpy()])

    def nodes_among(self, ids: pa.Array) -> pa.Array:
        """Those of the ids that the facts so far have named."""
        return ids.filter(pc.is_in(ids, self._ids.so_far())) if len(ids) else ids

    def build(
        self,
        report: ReadingReport,
        classes: Sequence[str] = (),
        prefixes: Sequence[str] = (),
        entities: EntityKind | None = None,
    ) -> Graph:
        """`entities` says which kind of node gets answers. `classes` and `prefixes` narrow it."""
        statements, left_out = fold_annotations(self._statements())
        roles = node_roles(statements)
        kind = entities or entity_kind(statements, roles, classes)
        if kind in ("classes", "all"):
            roles = node_roles(statements := fold_restrictions(statements))
        entity, not_entities = choose_entities(statements, roles, kind, classes, prefixes)

        ids, blank = statements.ids, statements.blank
        triples, tagged = statements.triples, statements.literals
        if not entity.all():
            order = np.argsort(~entity, kind="stable")
            place = np.empty(len(ids), np.int32)
            place[order] = np.arange(len(ids))
            ids, blank = ids.take(order), blank[order]
            for column in (triples[:, 0], triples[:, 2], tagged[:, 0]):
                column[:] = place[column]
        triples, literals = distinct_rows(*triples.T).T, distinct_rows(*tagged.T[:3]).T
        relations, attributes = statements.relations, statements.attributes
        values = statements.values
        hashes = fingerprints(ids, blank, relations, triples, attributes, values, literals)
        findings = {
            "entities": int(entity.sum()),
            "entity_kind": kind,
            "other_nodes": int((~entity).sum()),
            "not_entities": not_entities,
            "left_out": left_out,
            "labels": label_attributes(attributes),
            "relations": len(relations),
            "triples": len(triples),
            "attributes": len(attributes),
            "literals": len(literals),
        }
        return Graph(
            ids=ids,
            entities=int(entity.sum()),
            fingerprints=hashes,
            labels=choose_labels(len(ids), attributes, values, literals),
            relations=relations,
            triples=triples,
            attributes=attributes,
            values=values,
            literals=literals,
            report=report.model_copy(update=findings),
            tags=pack_tags(hashes, attributes, values, tagged, list(self._tags)),
        )

    def _statements(self) -> Statements:
        ids, relations = self._ids.finish(), self._relations.finish()
        attributes, values = self._attributes.finish(), self._values.finish()
        heads, tails, subjects = map(self._ids.pop, ("head", "tail", "subject"))
        triples = np.stack([heads, self._relations.pop("relation"), tails])
        tags, self._tag_numbers = np.concatenate([subjects[:0], *self._tag_numbers]), []
        literals = np.stack(
            [subjects, self._attributes.pop("attribute"), self._values.pop("value"), tags]
        )
        return Statements(ids, relations, triples.T, attributes, values, literals.T)
