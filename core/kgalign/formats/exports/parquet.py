"""A row per candidate, with labels and rivals, as Parquet."""

from collections.abc import Iterator

import pyarrow as pa

from kgalign.formats.exports.outlet import Outlet
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.formats.exports.rows import rounded, rows

SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("side", "entity", "label", "verdict")),
        ("dangling_probability", pa.float64()),
        ("rank", pa.int32()),
        ("candidate", pa.string()),
        ("candidate_label", pa.string()),
        ("probability", pa.float64()),
        ("origin", pa.string()),
        ("rivals", pa.list_(pa.string())),
    ]
)


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    from pyarrow.parquet import ParquetWriter

    outlet = Outlet()
    with ParquetWriter(outlet, SCHEMA, compression="zstd") as writer:
        for flat in rows(input, options):
            columns = [
                *(flat.of_answer(name) for name in ("side", "entity", "label", "verdict")),
                rounded(flat.of_answer("dangling_probability")),
                flat.rank,
                flat.of_candidate("entity"),
                flat.of_candidate("label"),
                rounded(flat.of_candidate("probability")),
                flat.of_answer("origin"),
                flat.of_answer("rivals"),
            ]
            writer.write_batch(pa.record_batch(columns, names=SCHEMA.names).cast(SCHEMA))
            yield outlet.drain()
    yield outlet.drain()
