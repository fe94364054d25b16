"""Finding the entities that a list of links or ids names."""

from dataclasses import dataclass
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags, Indices
from kgalign.errors import InputError
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.text import flags, plain_numbers, positions, text
from kgalign.packed import distinct_rows

EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class ResolvedLinks:
    pairs: Indices
    """(links, 2) source entity and target entity; one-to-one, sorted by source."""
    warnings: list[str]


def find_entities(ids: pa.Array, graph: Graph) -> Indices:
    """(ids,) the entity with that id, else the only one that is spelt nearly so, else -1."""
    found = positions(ids, graph.ids)
    missing = np.flatnonzero(found < 0)
    found[found >= graph.entities] = -1
    if len(missing):
        plain, wanted = _plain(graph.ids[: graph.entities]), _plain(ids.take(missing))
        near = np.flatnonzero(flags(pc.is_in(plain, wanted)))
        first, last = (positions(wanted, plain.take(order)) for order in (near, near[::-1].copy()))
        alone = (first >= 0) & (first + last == len(near) - 1)
        found[missing[alone]] = near[first[alone]]
    return found


def resolve_links(links: Links, source: Graph, target: Graph, part: str) -> ResolvedLinks:
    """Links to unknown entities, and all that link one entity to two, are left out."""
    warnings = [f"{part}: {warning}" for warning in links.warnings]
    pairs = _find_pairs(links, source, target)
    if not (known := (pairs >= 0).all(axis=1)).all():
        swapped = _find_pairs(links, target, source)[:, ::-1]
        turn = ~known & (swapped >= 0).all(axis=1)
        # Where the graphs share ids, a link can read either way by chance.
        clear = turn & (pairs < 0).all(axis=1)
        if turn.any() and (swapped >= 0).all(axis=1).mean() > 0.9 and known.mean() < 0.5:
            pairs = swapped
            warnings.append(f"{part}: the columns were swapped, and were read as target, source.")
        elif clear.any():
            pairs[clear] = swapped[clear]
            warnings.append(f"{part}: {clear.sum():,} links were swapped, and were turned round.")

    counted = np.ones(len(pairs), np.bool_)
    if links.maybe_header and len(pairs) > 1 and (pairs[0] < 0).all():
        counted[0] = False
    unknown = counted & (pairs < 0).any(axis=1)
    distinct = distinct_rows(*pairs[counted & ~unknown].T).T
    twice = _repeated(distinct[:, 0]) | _repeated(distinct[:, 1])

    problems = []
    if unknown.any():
        rows = np.flatnonzero(unknown)
        shown = _examples(links.source.take(rows), links.target.take(rows))
        problems.append(f"{len(rows):,} of {counted.sum():,} links name unknown entities ({shown})")
    if twice.any():
        shown = _examples(source.ids.take(distinct[twice, 0]), target.ids.take(distinct[twice, 1]))
        problems.append(f"{twice.sum():,} links give an entity two counterparts ({shown})")
    if unknown.sum() + twice.sum() > (~twice).sum():
        raise InputError(
            f"Most links cannot be used: {'; '.join(problems)}. The source's ids look like"
            f" {source.ids[0].as_py()!r} and the target's like {target.ids[0].as_py()!r}.",
            part=part,
            file=links.file,
        )
    warnings += [f"{part}: {problem}. They were left out." for problem in problems]
    return ResolvedLinks(distinct[~twice], warnings)


def _find_pairs(links: Links, left: Graph, right: Graph) -> Indices:
    pairs = np.column_stack([find_entities(links.source, left), find_entities(links.target, right)])
    if links.short is not None and (pairs < 0).any():
        return np.where(pairs < 0, _find_pairs(links.short, left, right), pairs)
    return pairs


def _plain(ids: pa.Array) -> pa.Array:
    """Without angle brackets, percent-encoding, padding zeros, or a choice of Unicode form."""
    if pc.starts_with(ids, "urn:kgalign:").true_count:  # As exports write ids that are not IRIs.
        ids = pc.replace_substring_regex(ids, "^urn:kgalign:(source|target):", "")
    odd = pc.or_(pc.match_substring_regex(ids, "^<|%"), pc.invert(pc.string_is_ascii(ids)))
    plain = [
        normalize("NFC", unquote(i[1:-1] if i[0] + i[-1] == "<>" else i, errors="backslashreplace"))
        for i in ids.filter(odd).to_pylist()
    ]
    return plain_numbers(pc.replace_with_mask(ids, odd, text(plain)))


def _repeated(entities: Indices) -> Flags:
    return np.bincount(entities)[entities] > 1


def _examples(left: pa.Array, right: pa.Array) -> str:
    pairs = zip(left[:EXAMPLES].to_pylist(), right[:EXAMPLES].to_pylist(), strict=True)
    return "such as " + ", ".join(f"{one!r} = {other!r}" for one, other in pairs)
