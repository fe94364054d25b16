"""Record a service's stored data with the replies that it gives, for later releases to match.

    python -m tests.store.recording NAME

writes formats/NAME.zip. Once a release has stored data in a format, its file must never change.
"""

import json
import re
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from kgalign.store.access import create_key
from kgalign.store.deployment import Deployment
from kgalign.store.results.evidence_cache import EVIDENCE_FILE
from kgalign.store.store import Store
from kgalign.store.tables import metadata
from tests.api.services import ATLAS, FILES, Service

FORMATS = Path(__file__).with_name("formats")
RHINE, LYON = f"{ATLAS}Rhine", f"{ATLAS}Lyon"


def reply_to(http, path, parameters):
    reply = http.get(path, params=parameters)
    assert reply.status_code == 200, (path, reply.text)
    return reply.json() if reply.headers["content-type"] == "application/json" else reply.text


def _fill(service):
    """A job with decisions, one based on it, a neural one, a failed one and a kept graph."""
    graph = service.http.post("/graphs", files={"file": FILES["source"]}).json()["id"]
    files = {part: file for part, file in FILES.items() if part != "source"}
    first = service.run(files, {"top_k": 3, "name_meanings": "never"}, source_id=graph)["id"]
    rhin, lyon = (service.get(f"/alignments/{e}")["candidates"][0]["entity"] for e in (RHINE, LYON))
    for decision in (
        {"decision": "accept", "source": RHINE, "target": lyon},
        {"decision": "reject", "source": LYON, "target": rhin},
        {"decision": "dangling", "target": rhin},
    ):
        service.http.post(f"/jobs/{first}/decisions", json=decision).raise_for_status()
    second = service.run({}, based_on=first)["id"]
    service.http.delete(f"/jobs/{second}/decisions/3").raise_for_status()
    small = {"method": "gcn-align", "epochs": 2, "dimension": 8, "top_k": 3, "device": "cpu"}
    neural = service.run(files, small, source_id=graph)["id"]
    service.finished(service.submit(FILES | {"seeds": ("seeds.tsv", "a:1\tb:1\na:2\tb:2\n")}))

    requests = [("/jobs", {}), ("/graphs", {}), (f"/alignments/{RHINE}", {})]
    for job in (first, second, neural):
        path = f"/jobs/{job}"
        requests += [(f"{path}/{name}", {}) for name in ("decisions", "export", "events")]
        requests += [
            (f"{path}/review", {"limit": 5}),
            (f"{path}/alignments", {"q": "rh", "sort": "label"}),
            (f"{path}/alignments", {"verdict": "uncertain", "sort": "outcome", "limit": 5}),
            (f"{path}/explanation", {"source": LYON, "target": lyon}),
        ]
    requests.append((f"/jobs/{neural}/export", {"ranking": "plain"}))
    return [[*request, reply_to(service.http, *request)] for request in requests]


def _unnamed(text):
    """TensorBoard's files are named after the machine."""
    return re.sub(r'(tfevents\.\d+)[^"]*', r"\1", text)


def record(name):
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with Service(folder) as service:
            replies = _fill(service)
        with closing(Store(Deployment.model_construct(data_dir=folder / "api"))) as store:
            _, key = create_key(store, "default")
            with store.database.reading() as connection:
                revision = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
                rows = {
                    table.name: [dict(row) for row in connection.execute(select(table)).mappings()]
                    for table in metadata.sorted_tables
                }
        FORMATS.mkdir(exist_ok=True)
        recording = {"revision": revision, "rows": rows, "key": key, "replies": replies}
        with zipfile.ZipFile(FORMATS / f"{name}.zip", "w", zipfile.ZIP_LZMA) as archive:
            archive.writestr("recording.json", _unnamed(json.dumps(recording)))
            for path in service.stored():
                if path.name == EVIDENCE_FILE:
                    continue
                archive.write(path, _unnamed(path.relative_to(folder / "api").as_posix()))


if __name__ == "__main__":
    record(sys.argv[1])
