"""Reviewers' decisions as a table, with the columns `decision`, `source` and `target`."""

from collections.abc import Sequence

from pydantic import ValidationError

from kgalign.answer import SIDES
from kgalign.errors import InputError, LimitError
from kgalign.formats.detection import detect_format
from kgalign.formats.exports.cells import lines, quoted_for_tsv
from kgalign.formats.opening import Input, blaming, name_of, open_input, open_table
from kgalign.formats.settings import ReadingSettings
from kgalign.formats.tables.table import Row, Table
from kgalign.graph.graph import Graph
from kgalign.graph.resolve import find_entities
from kgalign.graph.text import text
from kgalign.review import Decision

PART = "decisions"
COLUMNS = ("decision", "source", "target")
NO_HEADER = "Give a table whose header names decision, source and target."
MOST_DECISIONS = 100_000
MOST_BYTES = 64 << 20


def write_decisions(decisions: Sequence[Decision]) -> bytes:
    header = "\t".join(COLUMNS).encode() + b"\n"
    columns = (text([getattr(each, name) or "" for each in decisions]) for name in COLUMNS)
    return header + lines("\t", *map(quoted_for_tsv, columns)) if decisions else header


def read_decisions(given: Input, settings: ReadingSettings | None = None) -> list[Decision]:
    """From any kind of table. Other columns, such as a reviewer's notes, are passed over."""
    with blaming(PART, name_of(given)):
        opened = open_input(given, settings or ReadingSettings(), MOST_BYTES)
        table = (
            opened if isinstance(opened, Table) else open_table(opened, detect_format(opened), 3)
        )
        if table is None:
            raise InputError(NO_HEADER)
        first, names = _header(table)
        decisions: list[Decision] = []
        size = 0
        for batch in table.batches(first, len(names)):
            if (size := size + sum(column.nbytes for column in batch.columns)) > MOST_BYTES:
                raise LimitError(f"The table holds more than {MOST_BYTES >> 20} MiB.")
            # A row with no decision is one that the reviewer has not reached.
            batch = batch.where(batch.filled(names.index("decision")))
            if len(decisions) + len(batch.lines) > MOST_DECISIONS:
                raise LimitError(f"There are more than {MOST_DECISIONS:,} decisions.")
            cells = (batch.columns[names.index(name)].to_pylist() for name in COLUMNS)
            rows = zip(batch.lines.tolist(), *cells, strict=True)
            decisions += [_decision(*row) for row in rows]
        return decisions


def applicable(
    decisions: Sequence[Decision], source: Graph, target: Graph
) -> tuple[list[Decision], list[str]]:
    """The decisions about entities that the graphs have, and a warning if there are others."""
    lost: dict[int, str] = {}
    for side, graph in zip(SIDES, (source, target), strict=True):
        ids = [(n, id_) for n, each in enumerate(decisions) if (id_ := getattr(each, side))]
        if ids:
            found = find_entities(text([id_ for _, id_ in ids]), graph)
            lost |= dict(named for named, entity in zip(ids, found, strict=True) if entity < 0)
    if not lost:
        return list(decisions), []
    example = next(iter(lost.values()))
    cause = f"{len(lost):,} of {len(decisions):,} name unknown entities, such as {example!r}."
    if 2 * len(lost) > len(decisions):
        raise InputError(cause, part=PART)
    kept = [each for n, each in enumerate(decisions) if n not in lost]
    return kept, [f"{PART}: {cause} They were left out."]


def _header(table: Table) -> tuple[int, list[str]]:
    """The first line of data, and the columns' names. Titles may stand above them."""
    for row in [Row(0, table.names)] if table.names else table.sample:
        if set(COLUMNS) <= set(names := [cell.lower() for cell in row.cells]):
            return row.line + 1, names
    raise InputError(NO_HEADER)


def _decision(line: int, word: str, source: str, target: str) -> Decision:
    try:
        cells = {"decision": word.lower(), "source": source or None, "target": target or None}
        return Decision.model_validate(cells)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"{cause.replace('Input', 'The decision')}.", line=line) from None
