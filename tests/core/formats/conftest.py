import pytest


@pytest.fixture
def save(tmp_path):
    def save(content, name="file"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def facts():
    """A graph's triples and literals as sets of texts."""

    def facts(graph):
        ids, values = graph.ids.to_pylist(), graph.values.to_pylist()
        relations, attributes = graph.relations.to_pylist(), graph.attributes.to_pylist()
        return (
            {(ids[h], relations[r], ids[t]) for h, r, t in graph.triples},
            {(ids[n], attributes[a], values[v]) for n, a, v in graph.literals},
        )

    return facts
