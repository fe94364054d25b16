"""Which of a graph's tables describe the same records, and which only happen to share ids.

A database numbers its artists and its albums from 1, so artist 1 is not album 1. But a table of
people and a table of their addresses use the same ids on purpose.
"""

from collections import Counter
from itertools import combinations

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.tables.naming import name_fit, subject
from kgalign.formats.tables.records import Records
from kgalign.graph.labels import MAIN_LABELS, label_ranks
from kgalign.graph.text import text

AGREEING, DIFFERING = 0.5, 0.2
"""The shares of equal names above which two tables are of one kind, and below which of two."""


def id_prefixes(tables: list[Records], stated: str | None) -> dict[Records, str]:
    """What to put before each table's ids: `FILE/` if another kind uses some of them too."""
    prefixes = dict.fromkeys(tables, "")
    if stated == "shared":
        return prefixes
    kinds = {table: [table] for table in tables}

    def join(one: Records, other: Records) -> None:
        both = list(dict.fromkeys(kinds[one] + kinds[other]))
        kinds.update(dict.fromkeys(both, both))

    owners = {table: None if stated else _owner(table, tables) for table in tables}
    for table, owner in owners.items():
        if owner:
            join(table, owner)
    apart = []
    for one, other in combinations(tables, 2):
        if one.id_group is not None and one.id_group == other.id_group and not stated:
            join(one, other)
        elif pc.is_in(one.ids, other.ids).true_count:
            if not (stated or owners[one] or owners[other]) and _same_kind(one, other, tables):
                join(one, other)
            else:
                apart.append((one, other))
    colliding = set()
    for one, other in apart:
        if kinds[one] is not kinds[other]:
            colliding |= {*kinds[one], *kinds[other]}
        elif not (owners[one] or owners[other]):
            raise _unclear(one, other)
    uses: Counter[str] = Counter()
    for table in sorted(colliding, key=lambda t: (bool(owners[t]), *_prominence(t, tables))):
        if not prefixes[table]:
            uses[table.name] += 1
            name = table.name if uses[table.name] == 1 else f"{table.name}-{uses[table.name]}"
            prefixes.update(dict.fromkeys(kinds[table], f"{name}/"))
    return prefixes


def named_tables(column: str, tables: list[Records]) -> list[Records]:
    """The tables that the column's name fits best, if it fits any."""
    fits = [name_fit(column, table.name, table.id_title) for table in tables]
    return [table for table, fit in zip(tables, fits, strict=True) if 0 < fit == max(fits)]


def _prominence(table: Records, tables: list[Records]) -> tuple[bool, str, int]:
    """Sorts first the table that a kind is named after."""
    return _label_place(table) is None, table.name, tables.index(table)


def _owner(table: Records, tables: list[Records]) -> Records | None:
    """The table whose records this one adds to, if its id column is named after one."""
    if table.id_group is not None or not subject(table.id_title):
        return None
    named = named_tables(table.id_title, [t for t in tables if t.id_places])
    if table in named:
        return None
    return next((t for t in named if pc.is_in(table.ids, t.ids).true_count), None)


def _same_kind(one: Records, other: Records, tables: list[Records]) -> bool:
    """For two tables that share ids. Raises InputError if nothing shows it."""
    if not (one.id_places and other.id_places):
        return False
    if one.id_group is not None and other.id_group is not None:
        return False
    subjects = subject(one.id_title), subject(other.id_title)
    agreement = _agreement(one, other)
    if (subjects[0] and subjects[0] == subjects[1]) or (agreement or 0) >= AGREEING:
        return True
    small, large = sorted((pc.unique(one.ids), pc.unique(other.ids)), key=len)
    shared = pc.is_in(small, large).true_count
    differing = agreement is not None and agreement < DIFFERING
    if not _all_match(small, r"^\d{1,18}$"):
        # Codes are shared on purpose, unless only a few are, and those name different things.
        by_chance = differing and 2 * shared < len(small)
        return _all_match(small, "://") or not (by_chance or _refers(one, other, tables))
    if all(subjects) or other in _connected(one, tables):
        return False
    numbers = small.cast(pa.int64())
    counting = pc.max(numbers).as_py() <= len(small)
    if shared == len(large) and not counting:
        return True
    if differing:
        return False
    if agreement is None and shared == len(small) and (shared == len(large) or not counting):
        return True
    raise _unclear(one, other)


def _agreement(one: Records, other: Records) -> float | None:
    """Among the shared ids, the share with the same name in both. None if they have no names."""
    places = _label_place(one), _label_place(other)
    if places[0] is None or places[1] is None:
        return None
    (ids, names), (other_ids, other_names) = one.values(places[0]), other.values(places[1])
    equal = pc.equal(
        pc.utf8_lower(names), pc.utf8_lower(other_names).take(pc.index_in(ids, other_ids))
    )
    share: float | None = pc.mean(equal).as_py()
    return share


def _label_place(table: Records) -> int | None:
    ranks = label_ranks(text(table.facts.values())).tolist()
    ranked = [
        (r, place) for r, place in zip(ranks, table.facts, strict=True) if 0 <= r < MAIN_LABELS
    ]
    return min(ranked)[1] if ranked else None


def _refers(one: Records, other: Records, tables: list[Records]) -> bool:
    """Whether either table has a foreign key that is named after the other."""
    return any(
        subject(column) and to in (named := named_tables(column, tables)) and table not in named
        for table, to in ((one, other), (other, one))
        for column in table.facts.values()
    )


def _connected(table: Records, tables: list[Records]) -> list[Records]:
    """The tables that a chain of foreign keys, in either direction, joins to this one."""
    found = [table]
    for reached in found:
        found += [t for t in tables if t not in found and _refers(reached, t, tables)]
    return found


def _all_match(ids: pa.Array, pattern: str) -> bool:
    return bool(pc.match_substring_regex(ids, pattern).true_count == len(ids))


def _unclear(one: Records, other: Records) -> InputError:
    example = one.ids.filter(pc.is_in(one.ids, other.ids))[0].as_py()
    return InputError(
        f"{one.table.report.name} and {other.table.report.name} both have the id {example!r}, and"
        " it is not clear whether it is one entity. Set table_ids=shared if the tables describe"
        " the same records, or table_ids=separate if each has its own."
    )
