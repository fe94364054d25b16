"""Cells are read as what they are."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgalign.graph.text import text
from kgalign.signals.literals.edit_distance import edit_distance, note_letters
from kgalign.signals.literals.spelling import squashed
from kgalign.signals.literals.values.cells import Cells
from kgalign.signals.literals.values.coordinates import coordinate_columns
from kgalign.signals.literals.values.value_types import TYPES, type_cells


def typed(source, *others, counts=None):
    """The first column is the source's, and the others are the target's."""
    columns = [source, *others]
    written = text([value.lower().strip() for column in columns for value in column])
    column = np.repeat(np.arange(len(columns), dtype=np.int32), list(map(len, columns)))
    return type_cells(Cells(column, written, np.int32(counts or [1] * len(column))), column == 0)


def keys(*columns, **options):
    cells = typed(*columns, **options)
    parts = squashed(cells.spelling).to_pylist(), cells.original_letters.to_pylist()
    return list(map("".join, zip(*parts, strict=True)))


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("text", ["Café de Flore", "CAFE  DE-FLORE", "Cafe\u0301 de Flore."]),
        ("text", ["Moskva", "Москва"]),
        ("text", ["Henry VIII", "Henry 8"]),
        ("text", ["Type II diabetes", "type 2 diabetes"]),
        ("text", ["World War I", "World War 1"]),
        ("code", ["AB-007", "ab7", "AB.07"]),
        ("number", ["1234.5", "1,234.50", "1.234,5", "1 234,5", "1.2345e3", "+1234.5"]),
        ("number", ["1000000", "1,000,000", "1.000.000", "1e6", "1000000.0", "001000000"]),
        ("number", ["-5", "−5", "-5.0"]),
        ("date", ["1990-03-12", "12/03/1990", "12 March 1990", "Mar 12, 1990", "19900312"]),
        ("date", ["1990-03-12", "3/12/90", "12-Mar-90", "12MAR1990", "1990年3月12日"]),
        (
            "date",
            ["1990-03-12", "1990-03-12T00:00:00Z", "Monday, March 12th, 1990", "12. März 1990"],
        ),
        ("date", ["1862-11-19", "19-Nov-62"]),
        ("coordinates", ["51.47, -0.46", "POINT(-0.46 51.47)", "51°28′12″N 0°27′36″W"]),
    ],
)
def test_spellings_of_one_value_become_one(kind, spellings):
    columns = [[spelling] for spelling in spellings]
    assert len(set(keys(*columns))) == 1
    assert {TYPES[code] for code in typed(*columns).type} == {kind}


def test_a_code_is_the_same_whatever_its_separators_and_leading_zeros():
    assert len(set(keys(["004-10-0410"], ["4100410"], ["(004) 100 410"], ["004.10.0410"]))) == 1


def test_different_values_stay_different():
    values = ["-5", "5", "1.5", "15", "-5 °C", "5 °C", "A+", "A-", "A", "C++", "C#", "C"]
    values += ["1990-03-12", "1990-03-13", "1990-12-03", "张伟", "张薇", "v1.5", "v15"]
    assert len(set(keys(values))) == len(values)


@pytest.mark.parametrize(
    ("column", "first"),
    [
        (["03/04/1990", "25/12/1990"], "1990-04-03"),
        (["03/04/1990", "12/25/1990"], "1990-03-04"),
        (["1,234", "2,5"], "1.234"),
        (["1,234", "2.5"], "1234"),
        (["1.234", "1.234.567"], "1234"),
        (["[151.21, -33.87]", "[10.00, 20.00]"], "-33.87, 151.21"),
    ],
)
def test_the_rest_of_a_column_settles_what_is_ambiguous(column, first):
    found = keys(column, [first])
    assert found[0] == found[-1]


def test_spreadsheet_serials_are_dates_only_beside_such_dates():
    serials = ["32944", "33210", "45000"]
    found = keys(serials, ["1990-03-12", "1990-12-03", "2023-03-15"])
    assert found[:3] == found[3:]
    assert {TYPES[code] for code in typed(serials, serials).type} == {"number"}


def test_quantities_are_as_near_as_their_positions():
    paris, london = typed(["48.8566, 2.3522", "51.5072, -0.1276"]).position
    assert np.linalg.norm(paris - london) == pytest.approx(344, abs=2)
    cold, mild, warm = typed(["-5 °C", "5 °C", "6 °C"]).position[:, 0]
    assert mild - cold > 10 * (warm - mild) > 0


@pytest.mark.parametrize(
    "value",
    [
        "N/A",
        "NULL",
        "(unknown)",
        "-",
        "?",
        "1900-01-01",
        "1/1/1900",
        "0/0",
        "0.00, 0.00",
        "000-00-0000",
    ],
)
def test_placeholders_say_nothing(value):
    assert keys([value]) == [""]


def test_a_word_that_may_be_a_name_is_a_placeholder_only_where_it_repeats():
    assert keys(["Nil", "Rhin"]) == ["nil", "rhin"]
    assert keys(["nil", "Rhin"], counts=[4, 1]) == ["", "rhin"]


def test_a_value_that_fills_a_column_of_unique_ones_is_a_placeholder():
    mails = ["none@example.org", *(f"user{i}@example.org" for i in range(50))]
    assert keys(mails, counts=[9] + [1] * 50)[0] == ""
    assert keys(mails, counts=[90] + [9] * 50)[0] != ""


def test_columns_of_coordinates_are_known_by_their_names():
    names = ["plate", "Latitude", "longitude", "home_lat", "home_lng", "workLat", "workLon", "long"]
    assert coordinate_columns(names) == [(1, 2), (3, 4), (5, 6)]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("0123456789-+.,/: e°'nmarMAR$(ivx٣", max_size=12), min_size=1, max_size=6))
def test_any_cell_gets_a_type_and_a_finite_position(values):
    cells = typed(values, values[::-1])
    assert np.isfinite(cells.position).all()
    assert cells.spelling.null_count == 0


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text("abc", min_size=1, max_size=64), st.text("abc", max_size=70))
def test_edit_distance_is_that_of_the_usual_table(a, b):
    table = [[i + j for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    for i, j in np.ndindex(len(a), len(b)):
        options = [table[i][j + 1] + 1, table[i + 1][j] + 1, table[i][j] + (a[i] != b[j])]
        if i and j and (a[i], a[i - 1]) == (b[j - 1], b[j]):
            options.append(table[i - 1][j - 1] + 1)
        table[i + 1][j + 1] = min(options)
    first, second = (np.array(list(each.encode()), np.uint8) for each in (a, b))
    note_letters(first, places := np.zeros(256, np.uint64), True)
    assert edit_distance(places, len(a), second) == table[-1][-1]
