"""Whether a table's first row names its columns."""

import pyarrow.compute as pc

from kgalign.formats.tables import words
from kgalign.formats.tables.grid import Grid
from kgalign.graph.text import text


def has_header(grid: Grid, of_records: bool) -> bool | None:
    """None if the cells leave it in doubt. `of_records` says that the rows are not facts."""
    if grid.table.settings.header is not None:
        return grid.table.settings.header
    by_names = _by_known_names(grid, of_records)
    return _by_contrast(grid, of_records) if by_names is None else by_names


def _by_known_names(grid: Grid, of_records: bool) -> bool | None:
    """The verdict where the first row has names that columns often have."""
    first, body = grid.rows[0].cells, grid.rows[1:]
    stated = grid.table.settings.id_columns(first)
    if (stated and set(stated) <= set(first)) or words.is_neo4j(first):
        return True
    # Single letters, such as s p o, may as well be the ids of a toy graph.
    if words.fact_places(first) and (max(map(len, first)) > 1 or not _recurs(grid)):
        repeated = len(first[0]) > 1 and any(row.cells == first for row in body)
        return repeated or len(first) != 3 or all(row.cells[1] != first[1] for row in body)
    if len(first) > 1 and words.is_numbered(first):
        numbers = (row.cells[0].removeprefix(first[0][:-1]).isdigit() for row in body)
        return bool(body) and not any(numbers)
    with_id = words.id_named(first) is not None
    if of_records:
        known = with_id or words.names_columns(first) or words.names_fields(first)
    else:
        with_id &= sum(map(words.is_wordy, first)) > 1
        known = (with_id or words.names_fields(first)) and not _recurs(grid)
    return known or None


def _by_contrast(grid: Grid, of_records: bool) -> bool | None:
    """The verdict from how the first row differs from those below it."""
    first, body = grid.rows[0].cells, grid.rows[1:]
    wordy = sum(map(words.is_wordy, first))
    if of_records:
        return (2 * wordy > len(first) and _stands_out(grid)) or None
    if len(first) == 1 or wordy < len(first) or not body or _recurs(grid):
        return False
    return all(not words.is_wordy(row.cells[0]) for row in body) or None


def _stands_out(grid: Grid) -> bool:
    """The first row has words above every column of numbers or codes, and there is one."""
    first, body = grid.rows[0].cells, grid.rows[1:]
    coded = [
        place
        for place in range(len(first))
        if (cells := [row.cells[place] for row in body if row.cells[place]])
        and not any(map(words.is_wordy, cells))
    ]
    return bool(coded) and all(words.is_wordy(first[place]) for place in coded)


def _recurs(grid: Grid) -> bool:
    """Whether another row has the first one's relation or one of its ends, as no header's has."""
    first = grid.rows[0].cells
    ends = text([first[0], first[-1]])
    wanted = [ends, *(text([cell]) for cell in first[1:-1]), ends][: len(first)]
    report = grid.table.report  # The reading proper counts any bad lines.
    skipped = report.skipped, list(report.skipped_lines)
    try:
        return any(
            pc.is_in(column, cells).true_count
            for batch in grid.with_header().batches()
            for column, cells in zip(batch.columns, wanted, strict=True)
        )
    finally:
        report.skipped, report.skipped_lines = skipped
