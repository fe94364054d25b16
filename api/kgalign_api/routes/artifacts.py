"""Files that a job's method left: embeddings, checkpoints, logs."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from kgalign.store.jobs import check_succeeded
from kgalign.store.keys import artifact_key
from kgalign.store.problems import ProblemError
from kgalign.store.tables import jobs
from kgalign_api.problems import problems
from kgalign_api.service import Served

router = APIRouter(tags=["results"])

MEDIA_TYPE = "application/octet-stream"
FILE = {"content": {MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}}


@router.get(
    "/jobs/{id}/artifacts/{name:path}",
    response_class=Response,
    responses={200: FILE, **problems(404, 409)},
)
def get_artifact(service: Served, id: str, name: str) -> Response:
    """One of the job's `artifacts`. An array's first rows are its side's entities, as exported."""
    job = service.find(jobs, id)
    check_succeeded(job)
    if name not in (artifact["name"] for artifact in job["artifacts"]):
        raise ProblemError(404, f"The job has no artifact {name!r}.")
    path = service.store.blobs.fetch(artifact_key(id, job["attempt"], name))
    return FileResponse(path, media_type=MEDIA_TYPE, filename=path.name)
