import pyarrow as pa
import pytest

from kgalign import InputError, read_graph
from kgalign.graph.ordering import ordered
from kgalign.graph.original_tables import original_tables

PEOPLE = (
    "First name,Last name,City,Address\nAnn,Lee,Lyon,1 Rue A\n\nAnn,Wu,Nice\nBo,Lee,Lyon,2 Rue B\n"
)
ARTISTS = "id,name\n1,AC/DC\n2,Accept\n3,Abba\n"
ALBUMS = "id,title,artist_id\n1,Arrival,3\n2,Powerage,1.0\n3,Lost,9\n4,Various,NULL\n"


@pytest.fixture
def read(save):
    def read(settings=None, **tables):
        paths = [save(content, f"{name}.csv") for name, content in tables.items()]
        return read_graph(*paths, **(settings or {}))

    return read


def entities(graph):
    return set(graph.ids[: graph.entities].to_pylist())


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_rows_without_an_id_are_numbered(width, read, facts):
    lines = (",".join(line.split(",")[:width]) for line in PEOPLE.splitlines())
    graph = read(people="\n".join(lines))
    assert entities(graph) == {"1", "2", "3"}
    assert {("2", "First name", "Ann"), ("3", "First name", "Bo")} < facts(graph)[1]
    assert graph.report.files[0].numbered_rows


def test_a_first_column_that_repeats_late_is_no_id(read):
    rows = "".join(f"Firm {n % 600},Lyon,{n},x\n" for n in range(601))
    assert read(firms="name,city,size,note\n" + rows).entities == 601


@pytest.mark.parametrize(
    ("id_column", "ids"),
    [
        (["First name", "Last name"], {"Ann|Lee", "Ann|Wu", "Bo|Lee"}),
        ("First name, Last name", {"Ann|Lee", "Ann|Wu", "Bo|Lee"}),
        ("First name", {"Ann", "Bo"}),
        ("none", {"1", "2", "3"}),
    ],
)
def test_ids_can_be_stated_and_still_count_as_values(id_column, ids, read, facts):
    graph = read({"id_column": id_column}, people=PEOPLE)
    assert entities(graph) == ids
    assert {"Ann", "Bo", "Lee", "Wu"} < {value for *_, value in facts(graph)[1]}


@pytest.mark.parametrize(
    ("title", "cells", "role"),
    [
        ("name", ("Ann Lee", "Bo Wu"), "id and label"),
        ("Tel.", ("555-0101", "555-0102"), "id and literal"),
        ("ref", ("r1", "r2"), "id"),
    ],
)
def test_a_first_column_is_a_value_unless_it_only_numbers_the_rows(title, cells, role, read):
    graph = read(people=f"{title},city,age,note\n" + "".join(f"{c},Lyon,7,x\n" for c in cells))
    assert (entities(graph), graph.report.files[0].columns[title]) == (set(cells), role)


def test_a_spreadsheets_error_is_no_name(read):
    assert read(people="id,name\n1,#N/A\n2,#1 Fan\n").values.to_pylist() == ["#1 Fan"]


def test_tables_of_different_kinds_keep_their_own_ids(read, facts):
    tracks = "TrackId,Name,AlbumId,Seconds\n1,Tiger,1,2\n2,Sin City,2,1\n"
    graph = read(artists=ARTISTS, albums=ALBUMS, tracks=tracks, shops="id,name\ns1,Fnac\n")
    assert {"artists/1", "albums/4", "tracks/1", "s1"} < entities(graph)
    assert facts(graph)[0] == {
        ("albums/1", "artist_id", "artists/3"),
        ("albums/2", "artist_id", "artists/1"),
        ("albums/3", "artist_id", "artists/9"),
        ("tracks/1", "AlbumId", "albums/1"),
        ("tracks/2", "AlbumId", "albums/2"),
    }
    assert [file.id_prefix for file in graph.report.files][2:] == ["tracks/", None]


def test_an_export_with_a_table_of_pairs_and_keys_in_any_order(read, facts):
    graph = read(
        Track="MediaTypeId,TrackId,Name\n1,1,Tiger\n1,2,Sin City\n",
        MediaType="MediaTypeId,Name\n1,MP3\n2,AAC\n",
        Playlist="PlaylistId,Name\n1,Mix\n2,Rock\n",
        PlaylistTrack="PlaylistId,TrackId\n1,1\n1,2\n2,2\n",
        InvoiceLine="InvoiceLineId,TrackId,Price\n1,2,9\n",
    )
    assert graph.entities == 7
    assert {(head, tail) for head, _, tail in facts(graph)[0]} == {
        *(("Track/1", "MediaType/1"), ("Track/2", "MediaType/1"), ("InvoiceLine/1", "Track/2")),
        *(("Playlist/1", "Track/1"), ("Playlist/1", "Track/2"), ("Playlist/2", "Track/2")),
    }


def test_a_foreign_key_of_plain_numbers_finds_its_table_without_a_collision(read, facts):
    graph = read(cities="id,name\n70,Lyon\n", people="id,name,city_id,age\n1,Ann,70,70\n")
    assert facts(graph)[0] == {("1", "city_id", "70")}


def test_a_table_whose_id_names_another_adds_to_its_records(read, facts):
    graph = read(origins="artist_id,country\n2,DE\n", albums=ALBUMS, artists=ARTISTS)
    assert ("artists/2", "country", "DE") in facts(graph)[1]


@pytest.mark.parametrize(
    ("other", "count"),
    [
        ("id,country\n1,AU\n2,DE\n3,SE\n", 3),
        ("id,country\n1,AU\n3,SE\n", 3),
        ("id,name,year\n3,ABBA,1972\n4,Queen,1970\n", 4),
        ("id,name\n1,Rock\n2,Pop\n3,Jazz\n", 6),
        ("name,city\nAnn,Lyon\n", 4),
    ],
)
def test_tables_of_the_same_records_join_and_others_do_not(other, count, read):
    assert read(artists=ARTISTS, other=other).entities == count


def test_codes_that_two_tables_use_are_the_same_entities(read):
    assert read(en="id,name\nQ1,London\n", fr="id,name\nQ1,Londres\n").entities == 1


def test_shared_ids_that_could_mean_either_are_refused_until_stated(read):
    tables = {"artists": ARTISTS, "invoices": "id,amount\n1,9\n2,8\n"}
    with pytest.raises(InputError, match=r"artists\.csv and invoices\.csv.*table_ids=shared"):
        read(**tables)
    assert read({"table_ids": "shared"}, **tables).entities == 3
    assert read({"table_ids": "separate"}, **tables).entities == 5


def test_a_stated_relation_may_name_its_table(read, facts):
    tables = {"artists": ARTISTS, "albums": "id,title,by\n1,Arrival,1\n"}
    with pytest.raises(InputError, match="by:artists"):
        read({"relation_columns": "by"}, **tables)
    graph = read({"relation_columns": "by:artists"}, **tables)
    assert facts(graph)[0] == {("albums/1", "by", "artists/1")}


def test_triples_may_not_name_an_id_of_two_kinds(read):
    with pytest.raises(InputError, match="FILE/ID"):
        read(artists=ARTISTS, albums=ALBUMS, more="head,relation,tail\n1,likes,2\n")


def test_data_frames_with_the_same_ids_stay_apart():
    frames = (pa.table({"id": [1], "name": [name]}) for name in ("AC/DC", "Rock"))
    assert read_graph(*frames).entities == 2


def test_a_graph_keeps_its_tables_as_they_were_written(read):
    artists, albums = original_tables(ordered(read(artists=ARTISTS, albums=ALBUMS), "source"))
    assert (artists.file, artists.cells.column_names) == ("artists.csv", ["id", "name"])
    assert albums.ids[1].as_py() == "albums/2"
    assert albums.cells["artist_id"].to_pylist() == ["3", "1.0", "9", "NULL"]


def test_neo4j_files_are_read_with_id_groups_and_properties(read, facts):
    graph = read(
        routes=":START_ID(Airport),km:int,:END_ID(Airport),:TYPE\n1,390,2,ROUTE\n",
        serves=":START_ID(Airport),:END_ID(City)\n2,1\n",
        airports="id:ID(Airport),name:string,codes:string[],x:IGNORE,:LABEL\n"
        "1,Orly,ORY;LFPO,x,Airport;Hub\n2,Bron,,x,Airport\n",
        cities=":ID(City),name\n1,Lyon\n",
    )
    triples, literals = facts(graph)
    assert entities(graph) == {"airports/1", "airports/2", "cities/1"}
    assert {triple for triple in triples if "#type" not in triple[1]} == {
        ("airports/1", "ROUTE", "airports/2"),
        ("airports/2", "serves", "cities/1"),
    }
    assert {fact[1:] for fact in literals if fact[0] == "airports/1"} == {
        *(("name", "Orly"), ("codes", "ORY"), ("codes", "LFPO"), ("ROUTE.km", "390")),
    }


def test_neo4j_labels_are_classes_and_ids_that_do_not_collide_stay(read):
    nodes = ":ID,name,:LABEL\n1,Orly,Airport;Hub\n2,Bron,Airport\n"
    assert entities(read({"classes": "Hub"}, nodes=nodes)) == {"1"}
    edges = ":START_ID(A),:END_ID(B),:TYPE\n1,1,IN\n"
    with pytest.raises(InputError, match="id group 'A'"):
        read(edges=edges)
    assert entities(read(edges=edges.replace("(B)", "(A)"))) == {"1"}
