"""Which table a column's name refers to, as `artist_id` refers to artists.csv."""

import re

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


def name_fit(column: str, table: str, id_column: str = "") -> float:
    """How well a column's name refers to the table with this name and id column, or 0 if not."""
    name = [_singular(word) for word in _words(table) if not word.isdigit()]
    keyed = subject(column)
    # A plural without a word such as `id` is more often a count: an album's `tracks`.
    wanted = keyed or [_singular(word) for word in _words(column) if not word.endswith("s")]
    if not wanted or not name:
        return 0
    # Of two names that fit alike the shorter wins: `track_id` is not of playlist_tracks.
    brevity = 1 / (1 + len(name))
    if "".join(wanted) in ("".join(name[start:]) for start in range(len(name))):
        return 4 + brevity
    if wanted == subject(id_column):
        return 3
    if keyed and keyed[-1] in name:
        return 1 + (keyed[-1] == name[-1]) + brevity
    return 0


def table_name(file: str) -> str:
    """The file's name without its suffixes."""
    return file.lstrip(".").partition(".")[0]


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def _singular(word: str) -> str:
    """A stem that a noun shares with its plural: `movie` and `movies`, `city` and `cities`."""
    return re.sub(r"(?<=..)(ies|ie|y|es|(?<!s)s|e)$", "", IRREGULAR.get(word, word))
