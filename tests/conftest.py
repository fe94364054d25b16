"""Real servers, and kgalign in both deployments on them."""

from contextlib import closing, contextmanager

import pytest

from kgalign.store.deployment import Deployment
from kgalign.store.store import Store
from kgalign_migrations import upgrade
from tests.api.servers import Postgres, Redis, required
from tests.api.services import Service

DEPLOYMENTS = ["embedded", "production"]


@pytest.fixture(scope="session")
def postgres():
    with required(Postgres, "off") as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with required(Redis) as server:
        yield server


@contextmanager
def _service(request, tmp_path_factory, deployment, **settings):
    if deployment == "production":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
        settings["broker_url"] = request.getfixturevalue("redis").new_database()
    with Service(tmp_path_factory.mktemp(deployment), **settings) as service:
        yield service


@pytest.fixture(scope="session")
def shared_embedded(request, tmp_path_factory):
    with _service(request, tmp_path_factory, "embedded", max_upload="20MiB") as service:
        yield service


@pytest.fixture(scope="session")
def shared_production(request, tmp_path_factory):
    with _service(request, tmp_path_factory, "production", max_upload="20MiB") as service:
        yield service


@pytest.fixture
def embedded(shared_embedded):
    """A service with no jobs or graphs, for what does not depend on the deployment."""
    shared_embedded.clear()
    return shared_embedded


@pytest.fixture(params=DEPLOYMENTS)
def service(request):
    """Each deployment in turn, with no jobs or graphs."""
    service = request.getfixturevalue(f"shared_{request.param}")
    service.clear()
    return service


@pytest.fixture(scope="module", params=DEPLOYMENTS)
def fragile(request, tmp_path_factory):
    """Each deployment with a short lease, for tests that kill its processes."""
    with _service(request, tmp_path_factory, request.param, lease_seconds=2) as service:
        yield service


@pytest.fixture(params=["sqlite", "postgres"])
def empty_store(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None
    with closing(Store(Deployment.model_construct(data_dir=tmp_path, database_url=url))) as store:
        yield store


@pytest.fixture
def store(empty_store):
    upgrade(empty_store.database)
    return empty_store


@pytest.fixture
def benchmark_folder(tmp_path):
    """A generated task in OpenEA's layout, with 40 seeds in its first fold and 80 in its second."""
    from kgalign.evaluation.generator import generate

    folder = tmp_path / "benchmark"
    task = generate(300, dangling=0, triples_per_entity=8)
    rows = {
        f"rel_triples_{number}": [
            (graph.ids[head], graph.relations[relation], graph.ids[tail])
            for head, relation, tail in graph.triples
        ]
        for number, graph in ((1, task.source), (2, task.target))
    }
    links = rows["ent_links"] = list(zip(task.gold.source, task.gold.target, strict=True))
    for fold, seeds in ((1, 40), (2, 80)):
        rows[f"721_5fold/{fold}/train_links"] = links[:seeds]
        rows[f"721_5fold/{fold}/test_links"] = links[seeds:]
    for name, table in rows.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in table))
    return folder
