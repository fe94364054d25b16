import bz2
import csv
import gzip
import io
import lzma

import openpyxl
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest

from kgalign import InputError, read_graph
from kgalign.errors import LimitError
from kgalign.formats import file, limits
from kgalign.formats.beginning import check_beginning
from kgalign.formats.settings import ReadingSettings

ROWS = [("Lyon", "in", "France"), ("Nîmes", "in", "France"), ("France", "borders", "Spain")]
TSV = "".join("\t".join(row) + "\n" for row in ROWS)
CSV = TSV.replace("\t", ",")
RECORDS = "id,name,boss,age\ne1,Ann,,7\ne2,Bo,e1,8\ne3,,e1,\ne4,,,\n"
RECORD_FACTS = (
    {("e2", "boss", "e1"), ("e3", "boss", "e1")},
    {("e1", "name", "Ann"), ("e2", "name", "Bo"), ("e1", "age", "7"), ("e2", "age", "8")},
)


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


SAVED = {
    "clean": TSV,
    "commas": CSV,
    "semicolons": TSV.replace("\t", ";"),
    "spaces": TSV.replace("\t", " "),
    "header": "head\trelation\ttail\n" + TSV,
    "header in another order": written([("from", "to", "type"), *((h, t, r) for h, r, t in ROWS)]),
    "letters as header": "s,p,o\n" + CSV,
    "pandas": ",subject,predicate,object\n" + written((n, *row) for n, row in enumerate(ROWS)),
    "made-up header": "0,1,2\n" + CSV,
    "mark and CRLF": "\ufeff" + TSV.replace("\n", "\r\n"),
    "returns only": TSV.replace("\n", "\r"),
    "blank rows": "\n" + CSV.replace("\n", "\n,,\n\n"),
    "title": "Places, by Ann\n\nSubject,Predicate,Object\n" + CSV,
    "title without header": "Places\n" + TSV,
    "comment": "# made by a script\n" + TSV,
    "padded quotes": written(ROWS, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "runs of spaces": TSV.replace("\t", "   "),
    "code fence": f"```csv\n{CSV}```\n",
    "ragged": CSV.replace("France\n", "France,,\n", 1),
    "padded": TSV.replace("\t", " \t\u00a0"),
    "empty columns": written(("", *row, "") for row in ROWS),
    "all quoted": written(ROWS, quoting=csv.QUOTE_ALL),
    "all quoted, with tabs": written(ROWS, quoting=csv.QUOTE_ALL, delimiter="\t"),
    "joined files": ("head\trelation\ttail\n" + TSV) * 2,
    "no last newline": TSV.strip(),
    "gzip": gzip.compress(TSV.encode()),
    "bzip2": bz2.compress(TSV.encode()),
    "xz": lzma.compress(TSV.encode()),
    "zstd": pa.compress(TSV.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("form", SAVED)
def test_triples_are_the_same_however_saved(form, save, facts):
    check_beginning(path := save(SAVED[form]), "graph", "source", ReadingSettings())
    assert facts(read_graph(path)) == (set(ROWS), set())


@pytest.mark.parametrize("delimiter", ["\t", ",", ";", "raw"])
def test_odd_ids_come_back_as_written(delimiter, save, facts, monkeypatch):
    monkeypatch.setattr(file, "HEAD_BYTES", 40)
    monkeypatch.setattr(file, "CHUNK_BYTES", 7)
    ids = ["007", "1e5", "NA", "null", "a, b; c", '"Weird Al" Y', '5" disk', "a/#%", "#1", "🙂"]
    ids += [] if delimiter == "raw" else ["two\nlines\tand a tab"]
    rows = [(one, "next", other) for one, other in zip(ids, ids[1:] + ids[:1], strict=True)]
    raw = "".join("\t".join(row) + "\n" for row in rows)
    content = raw if delimiter == "raw" else written(rows, delimiter=delimiter)
    assert facts(read_graph(save(content))) == (set(rows), set())


@pytest.mark.parametrize("chunk", [7, 50, 10_000])
def test_lines_are_counted_through_cells_that_span_several(chunk, save, monkeypatch):
    monkeypatch.setattr(file, "HEAD_BYTES", chunk + 40)
    monkeypatch.setattr(file, "CHUNK_BYTES", chunk)
    rows = [
        ("head", "relation", "tail"),
        *[("a", "says", 'one\n"two",\nthree')] * 20,
        ("a", "", "b"),
    ]
    with pytest.raises(InputError, match="line 62: The row lacks"):
        read_graph(save(written(rows)))


def test_returns_may_end_the_rows_while_newlines_are_inside_cells(save, facts):
    rows = [*ROWS, ("Spain", "motto", "Plus\nultra"), ("Spain", "borders", "Portugal")]
    content = written(rows, lineterminator="\r", quoting=csv.QUOTE_ALL)
    assert facts(read_graph(save(content)))[0] == set(rows)


def test_a_first_row_in_doubt_is_refused_until_stated(save, facts):
    path = save("Kopf\tKante\tZiel\n" + TSV)
    with pytest.raises(InputError, match=r"line 1.*header=true"):
        read_graph(path)
    assert facts(read_graph(path, header=True, layout="triples"))[0] == set(ROWS)
    assert len(read_graph(path, header=False).triples) == 4


def test_rdf_literals_in_the_third_cell(save, facts):
    rows = 'a\tname\t"Lyon"\na\tname\t"Li\\u00f3n \\"x\\""@es\na\tsize\t"5"^^<http://x/int>\na\tin\tb\n'
    literals = {("a", "name", "Lyon"), ("a", "name", 'Lión "x"'), ("a", "size", "5")}
    assert facts(read_graph(save(rows))) == ({("a", "in", "b")}, literals)


def test_a_graph_in_several_files(save, facts):
    triples, names = save(TSV, "links.tsv"), save("Lyon\tname\tLugdunum\n", "names.tsv")
    expected = set(ROWS), {("Lyon", "name", "Lugdunum")}
    assert facts(read_graph(triples, attributes=[names])) == expected
    assert facts(read_graph(triples, names, attribute_files="names.tsv")) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_stated(encoding, save, facts):
    path = save(TSV.encode(encoding))
    with pytest.raises(InputError, match="encoding"):
        read_graph(path)
    assert facts(read_graph(path, encoding=encoding))[0] == set(ROWS)


def test_utf8_is_not_garbled_by_another_files_encoding(save):
    with pytest.raises(InputError, match="is UTF-8"):
        read_graph(save(TSV), encoding="cp1252")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("head,relation,tail\n", "no rows"),
        ("<!DOCTYPE html>\n<html>404</html>", "HTML"),
        ("%PDF-1.7\n", "PDF"),
        ('{"error": "not found"}', "not JSON-LD"),
        ("Access denied\n", "neither RDF nor a table"),
        (gzip.compress(TSV.encode())[:-12], "truncated"),
        (TSV + "Spain\tin", "line 4: The row lacks"),
        (TSV + "\na\tb\tc\td\n", "line 5: The row has 4 cells"),
        (CSV + 'a,b,"c, d"\na,b,"cut', "line 5: A quote is never closed"),
        ("1,Ann Lee,Lyon\n2,Bo Wu,Nice\n", "layout"),
    ],
)
def test_refusals_name_part_and_cause(content, cause, save):
    with pytest.raises(InputError, match=f"^source.*{cause}"):
        read_graph(save(content), part="source")
    with pytest.raises(InputError, match=cause):
        check_beginning(save(content), "graph", "source", ReadingSettings())


def test_skipped_lines_are_counted_and_shown(save, facts):
    graph = read_graph(save(TSV + "x\ty\n" + TSV), skip_bad_lines=True)
    (report,) = graph.report.files
    assert facts(graph)[0] == set(ROWS)
    assert (report.skipped, report.skipped_lines[0].line) == (1, 4)
    assert (report.format, report.header, report.sample[0]) == ("tsv", False, list(ROWS[0]))
    assert "line 4" in graph.report.warnings[0]


def test_only_the_beginning_is_checked_at_once(save):
    path = save(TSV * 5000 + "broken\n")
    check_beginning(path, "graph", "source", ReadingSettings())
    with pytest.raises(InputError, match="line 15001"):
        read_graph(path)


def test_limits(save, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    with pytest.raises(LimitError, match="line 4"):
        read_graph(save(TSV + "x" * 200_000))
    with pytest.raises(LimitError, match="unpacks"):
        read_graph(save(gzip.compress(TSV.encode() * 50_000)))


def test_records_are_the_same_from_every_container(save, tmp_path, facts):
    frame = polars.read_csv(RECORDS.encode())
    frame.write_parquet(tmp_path / "r.parquet")
    book = openpyxl.Workbook()
    for row in [["Staff"], [], frame.columns, *frame.rows()]:
        book.active.append(row)
    book.save(tmp_path / "r.xlsx")
    retyped = frame.cast({"age": polars.Float64, "boss": polars.Categorical})
    for given in (save(RECORDS), tmp_path / "r.parquet", tmp_path / "r.xlsx", frame, retyped):
        graph = read_graph(given)
        assert (facts(graph), graph.entities) == (RECORD_FACTS, 4)
    assert graph.report.files[0].columns["boss"] == "relation"


@pytest.mark.parametrize(
    ("last", "entities"),
    [("Total,,30.5", 2), ("Grand total:,2,30.5", 2), ("Total,Total SA,7", 3), ("Total,66,7", 3)],
)
def test_a_row_of_totals_is_no_record(save, last, entities):
    graph = read_graph(save(f"id,name,sales\nBP,BP plc,10\nEni,Eni SpA,20.5\n{last}\n"))
    assert (graph.entities, len(graph.literals)) == (entities, 2 * entities)


def test_numbers_are_a_relation_only_when_stated(save, facts):
    path = save("id,name,boss\n1,Ann,2\n2,Bo,1\n")
    assert not facts(read_graph(path))[0]
    assert len(read_graph(path, relation_columns=["boss"]).triples) == 2
    with pytest.raises(InputError, match="Did you mean 'boss'"):
        read_graph(path, relation_columns=["bos"])


def test_a_column_may_list_the_ids_of_another_table(facts):
    books = pa.table({"id": ["b1"], "authors": [["p1", "p2"]]})
    people = pa.table({"id": ["p1", "p2"], "name": ["Ann", "Bo"]})
    assert facts(read_graph(books, people))[0] == {("b1", "authors", "p1"), ("b1", "authors", "p2")}


def test_a_data_frame_of_triples(facts):
    assert facts(read_graph(polars.DataFrame(ROWS, orient="row")))[0] == set(ROWS)


def test_a_mark_for_a_missing_value_is_no_entity(save, facts):
    graph = read_graph(save("id,name,boss\ne1,NA,NA\ne2,Bo,e1\ne3,Cy,NA\n"))
    assert (facts(graph)[0], graph.entities) == ({("e2", "boss", "e1")}, 3)
    assert ("e1", "name", "NA") in facts(graph)[1]


def test_a_first_triple_about_an_id_is_no_header(save):
    assert len(read_graph(save("Lyon\tid\tLYS\n" + TSV)).triples) == 4


def test_the_dialect_is_reported_and_can_be_stated(save, facts):
    (report,) = read_graph(save(written(ROWS, quoting=csv.QUOTE_ALL, delimiter=";"))).report.files
    assert (report.delimiter, report.quote) == (";", '"')
    odd = [("a~b", "in", "it's"), *ROWS]
    path = save(written(odd, delimiter="~", quotechar="'"))
    assert facts(read_graph(path, delimiter="~", quote="single"))[0] == set(odd)
    path = save('"a, b"\tin\tc\n' + TSV)
    assert "a, b" in read_graph(path, delimiter="tab").ids.to_pylist()
    assert '"a, b"' in read_graph(path, quote="none").ids.to_pylist()
    with pytest.raises(InputError, match="delimiter"):
        read_graph(path, delimiter="ab")


def test_quotes_far_into_a_file_are_understood(save, facts):
    rows = [*ROWS * 3000, ("Spain", "says", 'a\t"b"')]
    assert facts(read_graph(save(written(rows, delimiter="\t"))))[0] == set(rows)


def test_a_refusal_names_the_file_and_every_setting(save):
    path = save("1,Ann Lee,Lyon\n2,Bo Wu,Nice\n", "staff.csv")
    with pytest.raises(InputError, match=r"^source, line 1.*header=false.*`layout`.*staff\.csv"):
        read_graph(path, part="source")
    assert read_graph(path, header=False, layout="records").entities == 2
