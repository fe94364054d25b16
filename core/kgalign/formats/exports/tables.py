"""The delimited exports: `candidates` and `links` keep text exact, `csv` is for spreadsheets."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.formats.exports.cells import cells, decimal, lines, quoted, quoted_for_tsv
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.formats.exports.rows import Rows, matches, rendered

# Where the list separator is a semicolon, a spreadsheet starts a cell after each one, and after a
# line break, whatever our quotes say.
FORMULA = r'(^|[;\r\n])([\s\p{Z}"]*[=+\-@＝＋－＠])'


def write_candidates(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    yield b"side\tentity\tverdict\tdangling_probability\trank\tcandidate\tprobability\torigin\n"
    yield from rendered(input, options, _candidate_lines)


def _candidate_lines(flat: Rows) -> bytes:
    answers = flat.answers
    entity, dangling = quoted_for_tsv(answers["entity"]), answers["dangling_probability"]
    start = cells("\t", answers["side"], entity, answers["verdict"], decimal(dangling))
    return lines(
        "\t",
        start.take(flat.answer),
        flat.rank,
        quoted_for_tsv(flat.of_candidate("entity")),
        decimal(flat.of_candidate("probability")),
        flat.of_answer("origin"),
    )


def write_links(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    yield b"source\ttarget\tprobability\torigin\n"
    for found in matches(input, options):
        ids = quoted_for_tsv(found["source"]), quoted_for_tsv(found["target"])
        yield lines("\t", *ids, decimal(found["probability"]), found["origin"])


def write_spreadsheet(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    # Excel needs the byte-order mark to read UTF-8.
    yield (
        "side,entity,label,verdict,dangling_probability,"
        "rank,candidate,candidate_label,probability,origin\r\n"
    ).encode("utf-8-sig")
    yield from rendered(input, options, _spreadsheet_lines)


def _spreadsheet_lines(flat: Rows) -> bytes:
    answers = flat.answers
    names = _inert(answers["entity"]), _inert(answers["label"])
    dangling = decimal(answers["dangling_probability"])
    return lines(
        ",",
        cells(",", answers["side"], *names, answers["verdict"], dangling).take(flat.answer),
        flat.rank,
        _inert(flat.of_candidate("entity")),
        _inert(flat.of_candidate("label")),
        decimal(flat.of_candidate("probability")),
        flat.of_answer("origin"),
        end="\r\n",
    )


def _inert(texts: pa.Array) -> pa.Array:
    """An apostrophe makes a spreadsheet show what would be a formula."""
    return quoted(pc.replace_substring_regex(texts, FORMULA, r"\1'\2"))
