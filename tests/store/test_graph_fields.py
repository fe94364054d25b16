from kgalign import read_graph
from kgalign.graph.original_tables import original_tables
from kgalign.graph.tags import tagged_literals
from kgalign.store.array_file import read_arrays, write_arrays
from kgalign.store.packing import pack_graph, unpack_graph


def test_a_stored_graph_keeps_its_tags_and_original_cells(tmp_path):
    (tmp_path / "cities.tsv").write_text('name\tid\n"Lyon"@fr\t7\n')
    write_arrays(tmp_path / "graph.arrow", pack_graph(read_graph(tmp_path / "cities.tsv")))
    graph = unpack_graph(read_arrays(tmp_path / "graph.arrow"))
    assert tagged_literals(graph).to_pylist() == [{"literal": 0, "tag": "@fr"}]
    assert original_tables(graph)[0].cells.to_pylist() == [{"name": '"Lyon"@fr', "id": "7"}]
