"""The schema. Times are seconds since 1970. Answers are not rows: see `results`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

DEFAULT_OWNER = "default"

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

graphs = Table(
    "graphs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("state", Text, nullable=False),
    # False for a graph that came with a job: it goes with the last job that uses it.
    Column("kept", Boolean, nullable=False),
    Column("files", JSON, nullable=False),
    Column("config", JSON, nullable=False),
    # A hash of the contents and the reading settings: equal for uploads of the same graph.
    Column("digest", Text, nullable=False),
    Column("report", JSON),
    Column("error", JSON),
    Column("created_at", Double, nullable=False),
    Index(None, "owner", "id"),
    Index(None, "state"),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("source_id", Text, ForeignKey("graphs.id"), nullable=False, index=True),
    Column("target_id", Text, ForeignKey("graphs.id"), nullable=False, index=True),
    Column("graphs_digest", Text, nullable=False),
    Column("files", JSON, nullable=False),
    Column("config", JSON, nullable=False),
    Column("idempotency_key", Text),
    Column("request_digest", Text, nullable=False),
    # The latest attempt. Once the job has succeeded, this names the folder with its result.
    Column("attempt", Integer, nullable=False),
    Column("based_on", Text),
    # Grows with every decision made or undone, and numbers the decisions.
    Column("revision", Integer, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("warnings", JSON, nullable=False),
    Column("error", JSON),
    Column("summary", JSON),
    Column("metrics", JSON),
    Column("rankings", JSON, nullable=False),
    Column("artifacts", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    UniqueConstraint("owner", "idempotency_key"),
    Index(None, "owner", "id"),
    Index(None, "owner", "state", "graphs_digest", "id"),
)

events = Table(
    "events",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("data", JSON, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("content", JSON, nullable=False),
    # True if the job was given the decision, so that its stored answers obey it.
    Column("inherited", Boolean, nullable=False),
    Column("undone", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text, nullable=False, unique=True),
    Column("owner", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("key_id", Text, ForeignKey("api_keys.id")),
    Column("expires_at", Double, nullable=False, index=True),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("queues", JSON, nullable=False),
    Column("memory", BigInteger, nullable=False),
    Column("alive_until", Double, nullable=False),
)

# Totals over all jobs that have succeeded, which outlast the jobs.
stage_times = Table(
    "stage_times",
    metadata,
    Column("stage", Text, primary_key=True),
    Column("jobs", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
)

# A row for each unfinished job and each graph waiting to be read, under that job's or graph's id.
queue = Table(
    "queue",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    # cpu, cuda, or auto for a GPU if a live worker has one.
    Column("device", Text, nullable=False),
    # Null while no worker holds the work.
    Column("leased_until", Double),
)

# Runs of items, from `first` up to `last`, that a running job offers to other workers.
shards = Table(
    "shards",
    metadata,
    Column("offer", Text, primary_key=True),
    Column("first", BigInteger, primary_key=True, autoincrement=False),
    Column("last", BigInteger, nullable=False),
    Column("job_id", Text, ForeignKey("queue.id", ondelete="CASCADE"), nullable=False),
    Column("attempt", Integer, nullable=False),
    # A hash of the release and the processor, which a helper must share.
    Column("build", Text, nullable=False),
    # early, open, taken or done.
    Column("state", Text, nullable=False),
)

blobs = Table(
    "blobs",
    metadata,
    Column("key", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("digest", Text, nullable=False),
    UniqueConstraint("owner", "digest"),
)

blob_references = Table(
    "blob_references",
    metadata,
    Column("holder", Text, primary_key=True),
    Column("key", Text, ForeignKey("blobs.key"), primary_key=True, index=True),
)

trash = Table(
    "trash",
    metadata,
    Column("id", Text, primary_key=True),
    Column("key", Text, nullable=False, index=True),
    Column("due", Double, nullable=False),
)
