"""Jobs and graphs as clients see them."""

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from kgalign.answer import Ranking
from kgalign.graph.report import ReadingReport
from kgalign.review import Decision
from kgalign.store.problems import Problem
from kgalign.summary import Summary

JobState: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]
GraphState: TypeAlias = Literal["reading", "ready", "failed"]

UNFINISHED = ("queued", "running")


class UploadedFile(BaseModel, frozen=True):
    part: str
    name: str
    size: int = Field(description="In bytes, as uploaded.")
    sha256: str


class StoredFile(UploadedFile, frozen=True):
    key: str

    @property
    def holds_attributes(self) -> bool:
        return self.part.endswith("attributes")


class UploadedGraph(BaseModel, frozen=True):
    id: str
    state: GraphState
    kept: bool = Field(
        description="False for a graph that came with a job. It goes with the last job to use it."
    )
    files: list[UploadedFile]
    config: dict[str, Any] = Field(description="The reading settings, every default filled in.")
    report: ReadingReport | None = Field(description="Counts, and what each file was read as.")
    error: Problem | None
    created_at: datetime


class JobProgress(BaseModel, frozen=True):
    stage: str
    fraction: float = 0
    seconds_left: float | None = None
    figures: dict[str, float] = Field(
        default={}, description="Live measurements, such as `loss` and `validation_hits1`."
    )


class JobEvent(JobProgress, frozen=True):
    state: JobState
    attempt: int
    time: datetime


class Artifact(BaseModel, frozen=True):
    name: str
    size: int


class JobDecision(Decision, frozen=True, extra="ignore"):
    number: int = Field(description="Names the decision within its job. Never used again.")
    inherited: bool = Field(description="The job was given this decision, and ran with it.")
    created_at: datetime


class Job(BaseModel, frozen=True):
    id: str
    state: JobState
    source_id: str
    target_id: str
    based_on: str | None = Field(description="The job whose decisions this one took over.")
    files: list[UploadedFile] = Field(description="The seeds, gold, dangling lists and dataset.")
    config: dict[str, Any] = Field(description="The settings, every default filled in.")
    attempt: int = Field(description="How often a worker has started the job.")
    progress: JobProgress
    warnings: list[str]
    error: Problem | None
    summary: Summary | None
    metrics: dict[str, float] | None = Field(description="Measured against gold, if it was given.")
    rankings: list[Ranking]
    artifacts: list[Artifact]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
