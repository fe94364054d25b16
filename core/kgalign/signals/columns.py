"""What users have said about columns: the settings `ignore`, `columns` and `must_agree`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kgalign.answer import SIDES
from kgalign.arrays import Flags
from kgalign.errors import InputError
from kgalign.graph.graph import Graph
from kgalign.graph.labels import last_segment
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.settings import nearest


@dataclass(frozen=True, eq=False)
class ColumnRules:
    """Lists of two hold the source's and then the target's."""

    ignored_attributes: list[Flags]
    ignored_relations: list[Flags]
    paired: list[tuple[int, int]]
    """Attributes of the source and of the target that are to be compared."""
    must_agree: list[tuple[int, int]]
    """Those of the paired attributes whose disagreement rules a match out."""


def _named(name: str, predicates: pa.Array) -> Flags:
    """Flag the predicates with this name, or else those whose IRI ends in it."""
    known = predicates.to_pylist()
    exact = np.array([each == name for each in known], np.bool_)
    if exact.any():
        return exact
    return np.array([last_segment(each) == name for each in known], np.bool_)


def _items(entries: Iterable[str], known: list[str]) -> Iterator[str]:
    """An entry may list several items between commas, unless it names a column that has one."""
    for entry in entries:
        whole = any("," in name and name in entry for name in known)
        yield from [entry] if whole else filter(None, map(str.strip, entry.split(",")))


def _attribute(name: str, graph: Graph, side: str, setting: str) -> int:
    found = np.flatnonzero(_named(name, graph.attributes))
    if len(found) == 1:
        return int(found[0])
    if len(found):
        cause = f"The {side} has several columns that end in {name!r}. Give the whole IRI."
    else:
        advice = nearest(name, graph.attributes.to_pylist()) if len(graph.attributes) else ""
        cause = f"The {side} has no column of values {name!r}. {advice} Write SOURCE=TARGET"
        cause += " where the graphs name a column differently."
    raise InputError(f"{setting}: {cause}", part="config")


def _pair(item: str, source: Graph, target: Graph, setting: str) -> tuple[int, int]:
    cuts = [(item[:at].strip(), item[at + 1 :].strip()) for at, c in enumerate(item) if c == "="]
    fitting = (cut for cut in [(item, item), *cuts] if _named(cut[0], source.attributes).any())
    names = next(fitting, cuts[0] if cuts else (item, item))
    return (
        _attribute(names[0], source, SIDES[0], setting),
        _attribute(names[1], target, SIDES[1], setting),
    )


def column_rules(source: Graph, target: Graph, settings: EvidenceSettings) -> ColumnRules:
    """Look the settings' names up, and refuse any that the graphs do not have."""
    predicates = source.attributes, target.attributes, source.relations, target.relations
    ignored = [np.zeros(len(each), np.bool_) for each in predicates]
    if not (settings.ignore or settings.columns or settings.must_agree):
        return ColumnRules(ignored[:2], ignored[2:], [], [])
    known = list(dict.fromkeys(pa.concat_arrays(predicates).to_pylist()))
    for name in _items(settings.ignore, known):
        found = [_named(name, each) for each in predicates]
        if not any(flags.any() for flags in found):
            cause = f"ignore: Neither graph has a column {name!r}. {nearest(name, known)}"
            raise InputError(cause, part="config")
        ignored = [before | now for before, now in zip(ignored, found, strict=True)]

    paired = [_pair(item, source, target, "columns") for item in _items(settings.columns, known)]
    strict = []
    for item in _items(settings.must_agree, known):
        named = _named(item, source.attributes), _named(item, target.attributes)
        among_paired = [(a, b) for a, b in paired if named[0][a] or named[1][b]]
        strict += among_paired or [_pair(item, source, target, "must_agree")]
    for a, b in paired + strict:
        if ignored[0][a] or ignored[1][b]:
            name = source.attributes[a] if ignored[0][a] else target.attributes[b]
            raise InputError(f"{name.as_py()!r} is both ignored and paired.", part="config")
    return ColumnRules(ignored[:2], ignored[2:], sorted({*paired, *strict}), sorted({*strict}))
