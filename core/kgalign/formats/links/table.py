"""Links and lists of ids from a table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.links.verdicts import are_verdicts, verdict_columns
from kgalign.formats.tables import words
from kgalign.formats.tables.grid import Grid, find_grid
from kgalign.formats.tables.table import Table
from kgalign.graph.links import Links
from kgalign.graph.text import TEXT, flags, text

SAME = r"(?i)(^=|(^|[#/:])(sameAs|exactMatch|equivalentClass|equivalentProperty))>?$"
"""The predicates that say two things are one."""


def table_links(table: Table) -> Links:
    grid, stated = find_grid(table), table.settings.header
    first = grid.names or grid.rows[0].cells
    named = words.find(first, words.SOURCE), words.find(first, words.TARGET)
    wordy = all(map(words.is_wordy, first))
    if stated or (stated is None and wordy and (None not in named or _above_verdicts(grid))):
        grid = grid.with_header()
    source, target, predicate = places = _places(grid)
    verdicts = verdict_columns(grid, places)
    sides: tuple[list[pa.Array], list[pa.Array]] = [], []
    denied = 0
    for batch in grid.batches():
        batch = batch.where(batch.filled(source) | batch.filled(target))
        if grid.names:  # Files joined end to end repeat their header.
            batch = batch.without(dict(enumerate(grid.names)))
        keep = np.ones(len(batch.lines), np.bool_)
        if predicate is not None:
            keep &= flags(pc.match_substring_regex(batch.columns[predicate], SAME))
        for column in verdicts:
            keep &= column.matches(batch)
        if (modifier := words.find(grid.titles(), frozenset(["predicatemodifier"]))) is not None:
            keep &= ~batch.filled(modifier)
        denied += int((~keep).sum())
        batch = table.complete(batch.where(keep), [source, target], "one of its two ids")
        for side, place in zip(sides, (source, target), strict=True):
            side.append(batch.columns[place])
    if denied:
        table.warnings.append(f"{denied:,} rows do not say 'the same', and were left out.")
    maybe_header = grid.names is None and stated is None and (wordy or words.is_numbered(first))
    sources, targets = (text(pa.chunked_array(side, TEXT)) for side in sides)
    return Links(sources, targets, maybe_header)


def table_ids(table: Table) -> pa.Array:
    if not table.sample:
        return text([])
    grid, stated = find_grid(table), table.settings.header
    first = grid.rows[0].cells[0]
    known = words.stem(first) in {*words.ID, "source", "target", "dangling"}
    if stated or (stated is None and known):
        grid = grid.with_header()
    place = words.id_named(grid.titles()) or 0
    ids = [table.complete(batch, [place], "its id").columns[place] for batch in grid.batches()]
    return text(pa.chunked_array(ids, TEXT))


def _above_verdicts(grid: Grid) -> bool:
    """A third column of scores or labels, under a word."""
    if len(grid.used) < 3 or len(grid.rows) < 2:
        return False
    top, *below = grid.column(2)
    return are_verdicts(below) and not are_verdicts([top])


def _places(grid: Grid) -> tuple[int, int, int | None]:
    """The columns of source and target, and any of a predicate."""
    width, names = len(grid.used), grid.names or []
    source, target = words.find(names, words.SOURCE), words.find(names, words.TARGET)
    if source is not None and target is not None:
        return source, target, words.find(names, words.RELATION)
    if width == 2:
        return 0, 1, None
    if width > 2 and pc.match_substring_regex(text(grid.column(1)), SAME).true_count:
        return 0, 2, 1
    labelled = width == 3 and names and words.word(names[2]) in words.DECISION
    if labelled or (width == 3 and are_verdicts(grid.column(2)) and not (names and not names[0])):
        return 0, 1, None
    if width == 3 and names and not names[0]:  # Row numbers, as pandas and R write them.
        return 1, 2, None
    raise InputError(
        f"Links need two columns, or a header that names `source` and `target`. This table has"
        f" {width}: {grid.table.sample[0].cells[:6]}.",
        line=grid.table.sample[0].line,
    )
