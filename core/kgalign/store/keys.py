"""Where a job's files lie in the blob store."""

WORKSPACE = "workspace"


def job_folder(job: str) -> str:
    return f"jobs/{job}"


def workspace_folder(job: str) -> str:
    return f"{job_folder(job)}/{WORKSPACE}"


def attempt_folder(job: str, attempt: int) -> str:
    """Each attempt writes its result apart, and only the one that succeeds is ever read."""
    return f"{job_folder(job)}/{attempt}"


def shards_folder(job: str, attempt: int) -> str:
    """What a running job and the workers that help it send each other."""
    return f"{attempt_folder(job, attempt)}/shards"


def artifact_key(job: str, attempt: int, name: str) -> str:
    in_workspace = name.startswith(f"{WORKSPACE}/")
    return f"{job_folder(job) if in_workspace else attempt_folder(job, attempt)}/{name}"
