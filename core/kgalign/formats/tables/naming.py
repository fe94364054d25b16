"""Which table a column's name refers to, as `artist_id` refers to artists.csv."""

import re

from kgalign.formats.tables.records import Records

KEY_WORDS = {"id", "ids", "key", "keys", "fk", "ref"}
GENERIC = {"record", "rec", "row", "entity", "object", "unique", "node", "primary", "source"}
"""These say nothing about the kind of record, as in `record_id`."""
IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}


def subject(column: str) -> list[str]:
    """The words for what a key column's ids are of: `billing_customer_id` gives two."""
    found = _words(column)
    if len(found) == 1:  # Written without a break, as in `artistid`.
        found = re.sub(r"(?<=...)id$", " id", found[0]).split()
    kept = [word for word in found if word not in KEY_WORDS]
    return [] if kept == found or set(kept) <= GENERIC else list(map(_singular, kept))


def named_tables(column: str, tables: list[Records]) -> list[Records]:
    """The tables that the column's name fits best, if it fits any."""
    fits = [_fit(column, table) for table in tables]
    return [table for table, fit in zip(tables, fits, strict=True) if 0 < fit == max(fits)]


def _fit(column: str, table: Records) -> int:
    # A plural without a word such as `id` is more often a count: an album's `tracks`.
    wanted = subject(column) or _words(column)
    name = [_singular(word) for word in _words(table.name) if not word.isdigit()]
    if not wanted or not name:
        return 0
    wanted = wanted if subject(column) else [word.removesuffix("e") for word in wanted]
    if "".join(wanted) in ("".join(name[start:]) for start in range(len(name))):
        return 4
    if wanted == subject(table.id_title):
        return 3
    if subject(column) and wanted[-1] in name:
        return 2 if wanted[-1] == name[-1] else 1
    return 0


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def _singular(word: str) -> str:
    """A stem that a noun shares with its plural: `movie` and `movies`, `city` and `cities`."""
    return re.sub(r"(?<=..)(ies|ie|y|es|(?<!s)s|e)$", "", IRREGULAR.get(word, word))
