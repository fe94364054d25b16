"""What an alignment of two tables must get right with no seeds and no settings."""

from datetime import date, timedelta
from random import Random

import pytest

import kgalign
from kgalign import Decision, InputError, threads
from tests.core.graphs import align, graph, in_order, matches, table, words

PERSON = ["given", "family", "sex", "born", "street"]


def people(count, seed=0):
    random, given, streets = Random(seed), words(40, 1), words(25, 2)
    return [
        [
            given[number := random.randrange(40)],
            family,
            "FM"[number % 2],
            str(date(1940, 1, 1) + timedelta(random.randrange(25_000))),
            f"{random.randint(1, 300)} {random.choice(streets)} Road",
        ]
        for family in words(count, seed + 3)
    ]


def with_slips(rows, seed=0):
    """A tenth of the records have a slip in the family name, and a tenth have moved."""
    random, rows = Random(seed), [list(row) for row in rows]
    for row in rows:
        if random.random() < 0.1:
            row[1] = row[1][:3] + row[1][4:]
        if random.random() < 0.1:
            row[4] = random.choice(rows)[4]
    return rows


def places(count, seed=0):
    random = Random(seed)
    return [
        [name, random.uniform(-60, 60), random.uniform(-170, 170)] for name in words(count, seed)
    ]


def nearby(rows, seed=0):
    random = Random(seed)
    return [[name, *(x + random.gauss(0, 0.02) for x in point)] for name, *point in rows]


def texts(rows):
    return [[f"{v:.5f}" if isinstance(v, float) else v for v in row] for row in rows]


def align_rows(titles, source, target, **settings):
    return align(table("s", titles, texts(source)), table("t", titles, texts(target)), **settings)


def chance(alignment, source, target):
    return sum(c.probability for c in alignment[source].candidates if c.entity == target)


def test_matches_that_share_little_text_are_found_when_all_matches_do():
    random, filler, brands = Random(0), words(400, 1), words(12, 2)
    products = [(random.choice(brands), f"{a[:2]}-{random.randrange(9999)}", a) for a in words(300)]

    def listing(brand, model, word):
        return f"{brand} {' '.join(random.choices(filler, k=4))} {model}", " ".join(
            random.choices([*filler, word], k=40)
        )

    source = [listing(*product) for product in products]
    target = [listing(brand, model.replace("-", ""), word) for brand, model, word in products]
    alignment = align_rows(["name", "about"], source, target)
    assert len(matches(alignment).items() & set(in_order(300))) > 290
    assert alignment.summary.source.dangling < 5


@pytest.mark.parametrize("count", [1, 10])
def test_a_few_records_find_their_counterparts_and_strangers_do_not(count):
    reference = people(400)
    assert matches(align_rows(PERSON, reference[:count], reference)) == dict(in_order(count))
    assert matches(align_rows(PERSON, people(count, 9), reference)) == {}


@pytest.mark.parametrize(
    "spell",
    [
        lambda day: day.strftime("%d-%b-%y"),
        lambda day: day.strftime("%m/%d/%y"),
        lambda day: day.strftime("%d.%m.%Y"),
        lambda day: str((day - date(1899, 12, 30)).days),
    ],
)
def test_a_date_in_any_spelling_tells_namesakes_apart(spell):
    rows = people(120)
    source = [[rows[i // 3][1], row[3]] for i, row in enumerate(rows)]
    target = [[name, spell(date.fromisoformat(born))] for name, born in source]
    alignment = align_rows(["name", "born"], source, target)
    assert matches(alignment) == dict(in_order(120))
    assert {each.source[0]: each.type for each in alignment.summary.attributes}["born"] == "date"


def test_the_nearest_number_tells_namesakes_apart():
    random, names = Random(0), words(60)
    source = [[names[i // 2], (-1) ** i * random.uniform(5, 90)] for i in range(120)]
    target = [[name, value * random.gauss(1, 0.002)] for name, value in source]
    assert matches(align_rows(["name", "reading"], source, target)) == dict(in_order(120))


@pytest.mark.parametrize("count", [150, 600])
def test_a_namesake_far_away_is_another_place(count):
    source = places(count + 3)
    target = nearby(source[:count]) + [
        [name, -north, east + 90] for name, north, east in source[count:]
    ]
    alignment = align_rows(["name", "lat", "lon"], source, target)
    assert matches(alignment) == dict(in_order(count))
    (point,) = (
        v for v in alignment.explain(f"s{count}", f"t{count}").values if v.type == "coordinates"
    )
    assert (point.source_path, point.weight < -2) == (["lat, lon"], True)


def test_two_columns_of_coordinates_meet_one_of_points():
    source = [[name[:2], *point] for name, *point in places(150)]
    target = [[name, f"POINT({east:.4f} {north:.4f})"] for name, north, east in nearby(source)]
    graphs = (
        table("s", ["name", "latitude", "longitude"], texts(source)),
        table("t", ["name", "at"], target),
    )
    assert matches(align(*graphs)) == dict(in_order(150))


def test_one_stale_field_does_not_outweigh_a_name_and_a_place():
    zones = words(20, 5)
    source = [[*row, zones[i % 20]] for i, row in enumerate(places(150))]
    target = [[*row, zones[i % 20]] for i, row in enumerate(nearby(places(150)) + places(600, 1))]
    source[0][3], source[1][3] = words(2, 6)
    assert matches(align_rows(["name", "lat", "lon", "zone"], source, target)) == dict(
        in_order(150)
    )


@pytest.mark.parametrize("marks", [("type 1", "type 2"), ("II", "III"), ("A", "B"), ("-5", "5")])
@pytest.mark.parametrize("count", [96, 1000])
def test_the_next_of_a_series_is_another_thing(marks, count):
    total = count + count // 24
    names = [[f"{a} {b}"] for a, b in zip(words(total), words(total, 1), strict=True)]
    source, target = (
        names[:count] + [[f"{name} {mark}"] for (name,) in names[count:]] for mark in marks
    )
    assert matches(align_rows(["name"], source, target)) == dict(in_order(count))


@pytest.mark.parametrize("count", [120, 1200])
def test_twins_are_not_taken_for_each_other(count):
    source = people(count + count // 30)
    target = with_slips(source[:count])
    others = zip(words(count // 30, 7), source[count:], strict=True)
    target += [[given, row[1], "FM"[row[2] == "F"], *row[3:]] for given, row in others]
    alignment = align_rows(PERSON, source, target)
    assert matches(alignment).items() >= set(in_order(count))
    assert max(chance(alignment, *pair) for pair in in_order(len(source))[count:]) < 0.9


def test_shared_placeholders_are_no_evidence():
    source, target = people(104), with_slips(people(100)) + people(4, 9)
    for row in source[100:] + target[100:]:
        row[3:] = "1900-01-01", "N/A"
    assert matches(align_rows(PERSON, source, target)) == dict(in_order(100))


@pytest.mark.parametrize("muddle", [lambda a, b: [b, a], lambda a, b: ["", f"{a} {b}"]])
def test_values_in_the_wrong_column_still_count(muddle):
    source = [[row[0], row[1], row[3]] for row in people(120)]
    target = [
        [*muddle(a, b), born] if i < 10 else [a, b, born]
        for i, (a, b, born) in enumerate(source[:100])
    ]
    target += [[row[0], row[1], row[3]] for row in people(20, 9)]
    assert matches(align_rows(["given", "family", "born"], source, target)) == dict(in_order(100))


def test_a_script_that_few_rows_use_is_read():
    cyrillic = str.maketrans("abdefgiklmnoprstuvz", "абдефгиклмнопрстувз")
    source = [[name] for name in words(100)]
    target = [[name.translate(cyrillic) if i < 5 else name] for i, (name,) in enumerate(source)]
    assert matches(align_rows(["name"], source, target)) == dict(in_order(100))


def test_values_that_go_together_are_learned():
    countries, codes = words(8, 1), ["AT", "BE", "CH", "DE", "ES", "FR", "GB", "HU"]
    names = words(200) + words(20, 2) * 2
    source, target = (
        [[n, c[(i + i // 220) % 8]] for i, n in enumerate(names)] for c in (countries, codes)
    )
    assert matches(align_rows(["name", "country"], source, target)) == dict(in_order(240))


def test_another_class_is_another_thing():
    names = words(104)

    def typed(prefix, shift):
        kinds = ["urn:kind:Film", "urn:kind:Novel", "urn:kind:Song"]
        classes = [
            (f"{prefix}{i}", "rdf:type", kinds[(i + shift * (i >= 100)) % 3]) for i in range(104)
        ]
        return graph(classes, [(f"{prefix}{i}", "name", name) for i, name in enumerate(names)])

    found = matches(align(typed("s", 0), typed("t", 1)))
    assert {s: t for s, t in found.items() if s.startswith("s")} == dict(in_order(100))


def test_when_one_side_is_used_up_the_rest_of_the_other_dangles():
    source = people(140)
    summary = align_rows(PERSON, source, source[:120]).summary
    assert (summary.source.dangling, summary.source.with_counterpart) == (20, 120)


def test_answers_owe_nothing_to_the_order_of_rows_or_the_number_of_threads(monkeypatch):
    source, target = people(3000), with_slips(people(3000)[:2000]) + people(500, 9)
    expected = align_rows(PERSON, source, target).to_arrow()
    monkeypatch.setattr(threads, "THREADS", 5)

    def shuffled(prefix, rows):
        facts = [
            (f"{prefix}{i}", *fact)
            for i, row in enumerate(rows)
            for fact in zip(PERSON, row, strict=True)
        ]
        return graph(literals=Random(0).sample(facts, len(facts)))

    assert align(shuffled("s", source), shuffled("t", target)).to_arrow() == expected


def test_an_ignored_column_is_no_evidence():
    rows = list(zip(words(60), words(60, 1), strict=True))
    target = [(name, rows[i - 1][1]) for i, (name, _) in enumerate(rows)]
    by_code = align_rows(["name", "code"], rows, target, ignore="name")
    assert matches(by_code)["s3"] == "t4"
    assert [each.source for each in by_code.summary.attributes] == [["code"]]
    assert matches(align_rows(["name", "code"], rows, target, ignore=["code"]))["s3"] == "t3"


@pytest.mark.parametrize("pair", ["home=post", {"home": "post"}, [["home", "post"]]])
def test_paired_columns_are_compared_with_each_other_alone(pair):
    rows = list(zip(words(60), words(60, 1), words(60, 2), strict=True))
    source = table("s", ["name", "home"], [row[:2] for row in rows])
    summary = align(source, table("t", ["name", "home", "post"], rows), columns=pair).summary
    assert {(*each.source, *each.target) for each in summary.attributes} == {
        ("name", "name"),
        ("home", "post"),
    }


def test_a_pair_that_differs_where_it_must_agree_is_ruled_out():
    source = people(60)
    target = [[*row[:3], date.fromisoformat(row[3]).strftime("%d %b %Y"), row[4]] for row in source]
    target[0][3], target[1][3] = "1 Feb 1933", ""
    assert matches(align_rows(PERSON, source, target)) == dict(in_order(60))
    strict = align_rows(PERSON, source, target, must_agree="born")
    assert matches(strict) == dict(in_order(60)[1:])
    assert chance(strict, "s0", "t0") == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ignore": "streat"}, "Did you mean 'street'"),
        ({"columns": "born=birth"}, "The target has no column of values 'birth'"),
        ({"must_agree": "sex,bron"}, "Did you mean 'born'"),
        ({"ignore": "sex", "must_agree": "sex"}, "both ignored and paired"),
    ],
)
def test_settings_that_name_no_column_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        align_rows(PERSON, people(5), people(5), **settings)


def test_a_review_teaches_the_scorer_about_other_pairs():
    """Nothing in the tables says whether a changed grade makes another thing. The reviewer does."""
    random, grades = Random(0), words(4, 1)
    source = [[name, random.choice(grades)] for name in words(300)]
    target = [
        [n, grades[grades.index(g) - 1] if i >= 200 else g] for i, (n, g) in enumerate(source)
    ]
    graphs = [
        table(prefix, ["name", "grade"], rows) for prefix, rows in (("s", source), ("t", target))
    ]
    decisions = [
        Decision(decision="accept" if i < 200 else "reject", source=f"s{i}", target=f"t{i}")
        for i in range(175, 225)
    ]
    before, after = (kgalign.align(*graphs, decisions=given) for given in ([], decisions))
    doubts = [1 - chance(alignment, "s299", "t299") for alignment in (before, after)]
    assert doubts[1] > min(5 * doubts[0], 0.9)
    assert chance(after, "s0", "t0") > 0.9
