import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import openpyxl
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest

from kgalign import InputError, read_graph
from kgalign.errors import LimitError
from kgalign.formats.decisions import read_decisions

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def workbook(path, rows, strings=""):
    """A workbook with a header and these rows, in the XML that Excel itself writes."""
    header = '<c t="inlineStr"><is><t>id</t></is></c><c t="inlineStr"><is><t>name</t></is></c>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "xl/workbook.xml",
            f'<x:workbook xmlns:x="{MAIN}" xmlns:r="{LINK}"><x:sheets>'
            '<x:sheet name="One" r:id="a"/></x:sheets></x:workbook>',
        )
        archive.writestr(
            "xl/_rels/workbook.xml.rels",
            f'<Relationships><Relationship Id="a" Type="{LINK}/worksheet" Target="/xl/one.xml"/>'
            f'<Relationship Id="b" Type="{LINK}/sharedStrings" Target="s.xml"/></Relationships>',
        )
        archive.writestr("xl/s.xml", f"<sst>{strings}</sst>")
        archive.writestr("xl/one.xml", f"<worksheet><row>{header}</row>{rows}</worksheet>")
    return path


def test_a_workbook_gives_the_cells_that_it_shows(tmp_path, facts):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.create_sheet("empty")
    hidden = book.create_sheet("hidden")
    hidden.sheet_state = "hidden"
    values = [datetime(2020, 1, 2), datetime(2020, 1, 2, 3, 4), True, 7.0, 1.5, " a ", "#N/A"]
    for sheet in (book.active, hidden):
        sheet.append([None, "id", *"abcdefg"])
        sheet.append([None, sheet.title, *values])
    book.save(path)
    shown = ["2020-01-02", "2020-01-02 03:04:00", "true", "7", "1.5", "a"]
    for name, stated in (("Sheet", None), ("hidden", "hidden")):
        expected = {(name, *cell) for cell in zip("abcdef", shown, strict=True)}
        assert facts(graph := read_graph(path, sheet=stated))[1] == expected
    assert "1 cells hold an error" in graph.report.warnings[0]
    book.active["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(LimitError, match="stray"):
        read_graph(path)


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (501, "00000", "00501"),
        (1234567, "00000", "1234567"),
        (5011234, r"00000\-0000", "00501-1234"),
        (7, '"ID-"000', "ID-007"),
        (1234.567, '#,##0.00 "days"', "1234.567"),
        (0.25, "0%", "0.25"),
        (date(1899, 6, 1), "yyyy-mm-dd", "1899-06-01"),
        (date(1899, 12, 31), "d/m/yy", "1899-12-31"),
        (date(1900, 1, 5), "[$-409]mmm d, yyyy;@", "1900-01-05"),
        (date(2020, 3, 1), "mm-dd-yy", "2020-03-01"),
        (time(3, 4), "h:mm", "03:04:00"),
        (timedelta(hours=5), "[h]:mm:ss", "5:00:00"),
        (1e20, "yyyy-mm-dd", "100000000000000000000"),
    ],
)
def test_number_formats_make_codes_and_dates(value, format, shown, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "cell"])
    book.active.append(["a", value])
    book.active["B2"].number_format = format
    book.save(tmp_path / "book.xlsx")
    assert read_graph(tmp_path / "book.xlsx").values.to_pylist() == [shown]


def test_a_formula_gives_its_saved_value_and_is_refused_without_one(tmp_path, facts):
    rows = (
        '<row><c><v>1</v></c><c t="s"><v>0</v></c></row>'
        '<row r="5"><c><f>1+1</f><v>2</v></c><c t="str"><f>""</f><v></v></c></row>'
    )
    strings = "<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></si>"
    graph = read_graph(workbook(tmp_path / "book.xlsx", rows, strings))
    assert (graph.entities, facts(graph)[1]) == (2, {("1", "name", "東京")})
    rows += '<row><c><v>3</v></c><c r="B6"><f>A1</f><v/></c></row>'
    with pytest.raises(InputError, match="line 6: The formula in B6 has no saved value"):
        read_graph(workbook(tmp_path / "book.xlsx", rows, strings))


def test_a_stray_cell_costs_one_row(tmp_path):
    rows = "<row><c><v>1</v></c><c><v>7</v></c></row>"
    rows += '<row r="1048576"><c r="CQ1048576"><v>1</v></c></row>'
    path = workbook(tmp_path / "book.xlsx", rows)
    with pytest.raises(InputError, match="line 1048576: The row has 95 cells"):
        read_graph(path)
    assert read_graph(path, skip_bad_lines=True).entities == 1


def test_a_damaged_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook><sheets>")
    with pytest.raises(InputError, match="damaged"):
        read_graph(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="damaged"):
        read_graph(workbook(tmp_path / "book.xlsx", '<row><c t="s"><v>7</v></c></row>'))
    with pytest.raises(LimitError, match="nests"):
        read_graph(workbook(tmp_path / "book.xlsx", "<a>" * 200))


def test_a_long_text_in_many_cells_of_a_workbook_is_refused(tmp_path):
    rows = '<row><c t="s"><v>0</v></c></row>' * 2000
    with pytest.raises(LimitError, match="repeat a long text"):
        read_graph(workbook(tmp_path / "book.xlsx", rows, f"<si><t>{'x' * 30_000}</t></si>"))


@pytest.mark.parametrize("read", [read_graph, read_decisions])
@pytest.mark.parametrize("shape", ["text", "list", "struct", "delta"])
def test_a_long_text_in_many_cells_of_parquet_is_refused_before_it_is_written_out(
    read, shape, tmp_path
):
    rows = 300 if shape == "delta" else 20_000
    long = pa.DictionaryArray.from_arrays([0] * rows, ["x" * 100_000])
    column = {
        "list": lambda: pa.ListArray.from_arrays(range(rows + 1), long),
        "struct": lambda: pa.StructArray.from_arrays([long], ["inner"]),
        "delta": long.dictionary_decode,
    }.get(shape, lambda: long)()
    coding = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pyarrow.parquet.write_table(
        pa.table({"source": column}),
        path := tmp_path / "long.parquet",
        store_schema=False,
        compression="zstd",
        **(coding if shape == "delta" else {}),
    )
    pool = pa.default_memory_pool()
    before = pool.total_bytes_allocated()
    with pytest.raises(LimitError, match=r"repeat a long text|more than 64 MiB"):
        read(path)
    assert pool.total_bytes_allocated() - before < 200 << 20


@pytest.mark.parametrize(
    ("ids", "shown"),
    [
        (pa.array([UUID(int=7).bytes], pa.uuid()), [str(UUID(int=7))]),
        (pa.array([UUID(int=7).bytes], pa.binary(16)), [str(UUID(int=7))]),
        (pa.array(map(Decimal, ["0", "10", "2.5"]), pa.decimal128(38, 10)), ["0", "10", "2.5"]),
        (pa.array([Decimal(100)], pa.decimal128(9, 0)), ["100"]),
    ],
)
def test_ids_of_any_type_are_their_usual_text(ids, shown, tmp_path):
    table = pa.table({"id": ids, "name": ["x"] * len(ids)})
    pyarrow.parquet.write_table(table, tmp_path / "ids.parquet")
    for given in (table, tmp_path / "ids.parquet"):
        assert read_graph(given).ids.to_pylist() == shown


def test_a_list_gives_a_fact_for_each_item_and_a_vector_gives_none(tmp_path, facts):
    frame = polars.DataFrame(
        {"id": ["a", "b"], "tags": [["x", None, "y"], None], "vector": [[0.5] * 384] * 2}
    )
    frame.write_parquet(tmp_path / "lists.parquet")
    for given in (frame, tmp_path / "lists.parquet"):
        graph = read_graph(given)
        assert facts(graph)[1] == {("a", "tags", "x"), ("a", "tags", "y")}
        assert "'vector' holds vectors" in graph.report.warnings[0]
    attributes = pa.table({"id": ["a"], "attribute": ["tag"], "value": [["x", "y"]]})
    assert facts(read_graph(attributes))[1] == {("a", "tag", "x"), ("a", "tag", "y")}
