"""The tables that a graph was read from, with their cells and columns as they were written."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kgalign.graph.graph import Graph
from kgalign.graph.text import text


@dataclass(frozen=True, eq=False)
class OriginalTable:
    file: str
    ids: pa.Array
    """(rows,) the id of the node that each row describes."""
    cells: pa.Table
    """The columns in their order, as text. A missing cell is empty."""


def pack_tables(tables: list[OriginalTable]) -> pa.Array | None:
    """The value of `Graph.tables`: a row for each column, with each table's ids before its own."""
    if not tables:
        return None
    names = [name for table in tables for name in (table.file, *table.cells.column_names)]
    columns = [
        c for table in tables for c in (table.ids, *(c.chunk(0) for c in table.cells.columns))
    ]
    is_ids = [place == 0 for table in tables for place in range(1 + table.cells.num_columns)]
    ends = np.cumsum([0, *map(len, columns)])
    cells = pa.LargeListArray.from_arrays(ends, pa.concat_arrays(columns))
    return pa.StructArray.from_arrays(
        [text(names), pa.array(is_ids), cells], ["name", "ids", "cells"]
    )


def original_tables(graph: Graph) -> list[OriginalTable]:
    """The graph's tables of records and Neo4j files, in the order in which they were given."""
    tables: list[OriginalTable] = []
    for row in [] if graph.tables is None else graph.tables:
        name, cells = row["name"].as_py(), row["cells"].values
        if row["ids"].as_py():
            tables.append(OriginalTable(name, cells, pa.table([cells], ["ids"]).select([])))
        else:
            last = tables[-1]
            tables[-1] = OriginalTable(last.file, last.ids, last.cells.append_column(name, cells))
    return tables
