"""Upload, poll, page and export with a client made from the service's OpenAPI document.

openapi-python-client generate --url http://127.0.0.1:8000/openapi.json --meta none
PYTHONPATH=. python generated_client.py http://127.0.0.1:8000 source.ttl target.ttl seeds.tsv
"""

import sys
from pathlib import Path
from typing import TypeVar

from kgalign_client import Client
from kgalign_client.api.jobs import get_job, submit_job
from kgalign_client.api.results import export_job, list_answers
from kgalign_client.models import ExportJobFormat, ListAnswersSide, Problem, SubmitJobForm
from kgalign_client.types import UNSET, File

Reply = TypeVar("Reply")


def checked(reply: Reply | Problem | None) -> Reply:
    if isinstance(reply, Problem):
        sys.exit(f"{reply.status}: {reply.detail}")
    assert reply is not None
    return reply


def main(url: str, *paths: str) -> None:
    client = Client(url, raise_on_unexpected_status=True)
    source, target, seeds = (File(Path(path).open("rb"), Path(path).name) for path in paths)  # noqa: SIM115
    form = SubmitJobForm(source=[source], target=[target], seeds=seeds, config='{"top_k": 3}')
    job = checked(submit_job.sync(client=client, body=form))
    while job.finished_at is None:
        job = checked(get_job.sync(job.id, client=client, wait=30))
    checked(job.error or job)

    cursor = UNSET
    while cursor is not None:
        side = ListAnswersSide.SOURCE
        page = checked(list_answers.sync(job.id, client=client, side=side, cursor=cursor, limit=50))
        for answer in page.items:
            print(answer.entity, answer.verdict, sep="\t")
        cursor = page.next_

    links = export_job.sync_detailed(job.id, client=client, format_=ExportJobFormat.LINKS)
    checked(links.parsed)
    Path("links.tsv").write_bytes(links.content)


if __name__ == "__main__":
    main(*sys.argv[1:])
