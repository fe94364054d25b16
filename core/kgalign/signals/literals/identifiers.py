"""What ids themselves say: names in their endings, and IRIs that both graphs use."""

from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags, Indices, thinned
from kgalign.graph.graph import Graph
from kgalign.graph.stated_links import GLOBAL_IRI
from kgalign.graph.text import flags, positions, text

_PARTS = r"^(?P<namespace>[A-Za-z][\w+.-]*://.*[/#]|urn:.*:|[a-z]+:)?(?P<ending>.*)$"
SAMPLE = 500
"""Ids looked at first, to spare reading them all when they say nothing."""


def _wordy(endings: pa.Array) -> Flags:
    spelled = pc.replace_substring_regex(endings, "%[0-9A-Fa-f]{2}", "x")
    return flags(pc.match_substring_regex(spelled, r"^\PN*\pL\PN*$"))


def names_in_ids(graph: Graph, unnamed: Flags) -> tuple[Indices, pa.Array]:
    """The nodes whose id ends in a name, and the names.

    Each namespace is judged as a whole: where most endings hold digits, they are serial numbers.
    """
    nodes = np.flatnonzero(unnamed & ~flags(pc.starts_with(graph.ids, "_:"))).astype(np.int32)
    sample = pc.extract_regex(graph.ids.take(thinned(nodes, SAMPLE)), _PARTS).field("ending")
    if not _wordy(sample).any():
        return nodes[:0], text([])
    parts = pc.extract_regex(graph.ids.take(nodes), _PARTS)
    endings = parts.field("ending").fill_null("")
    namespace = parts.field("namespace").fill_null("").dictionary_encode().indices.to_numpy()
    # Nearly all of a lone id's namespace is itself, so it needs company to count as wordy.
    named = np.bincount(namespace, _wordy(endings)) > 0.6 * np.bincount(namespace) + 1
    rows = named[namespace]
    return nodes[rows], _as_words(endings.filter(rows))


def id_words(ids: pa.Array) -> pa.Array:
    """Give the ending of each id as words."""
    return _as_words(pc.extract_regex(ids, _PARTS).field("ending").fill_null(""))


def _as_words(endings: pa.Array) -> pa.Array:
    spaced = pc.replace_substring_regex(endings, r"(\p{Ll})(\p{Lu})", r"\1 \2")
    return text([unquote(ending).replace("_", " ") for ending in spaced.to_pylist()])


def shared_iris(source: Graph, target: Graph) -> tuple[Indices, Indices, pa.Array]:
    """The nodes of each graph that have the same absolute IRI, and its scheme and host."""
    nodes = np.flatnonzero(flags(pc.match_substring(source.ids, ":"))).astype(np.int32)
    nodes = nodes[flags(pc.match_substring_regex(source.ids.take(nodes), GLOBAL_IRI))]
    twin = positions(source.ids.take(nodes), target.ids) if len(nodes) else nodes
    # A node that is only mentioned, such as a mapping's far end, must not take an entity's place.
    kept = (twin >= 0) & ((nodes < source.entities) == (twin < target.entities))
    nodes, twin = nodes[kept], twin[kept]
    hosts = pc.extract_regex(source.ids.take(nodes), r"^(?P<host>urn:[^:]*|[^/]*//[^/]*)")
    return nodes, twin, text(hosts.field("host"))
