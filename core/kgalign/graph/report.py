"""What a reader made of a graph's files, so that a misreading can be seen."""

from pydantic import BaseModel, Field


class SkippedLine(BaseModel, frozen=True):
    line: int | None
    cause: str


class FileReport(BaseModel):
    name: str
    format: str
    compression: str | None = None
    delimiter: str | None = Field(default=None, description="What separates the cells.")
    quote: str | None = Field(
        default=None,
        description="The character that wraps cells, or `none` where quotes are part of the text."
        " Null if the file has no quotes.",
    )
    layout: str | None = Field(default=None, description="What a table was taken to hold.")
    header: bool | None = Field(default=None, description="Whether a table names its columns.")
    columns: dict[str, str] = Field(default={}, description="What each column was taken for.")
    numbered_rows: bool = Field(
        default=False, description="Whether records have no id column, and so go by their number."
    )
    id_prefix: str | None = Field(
        default=None, description="What was put before ids that another table also uses."
    )
    facts: int = Field(default=0, description="Triples and literals read, repeats included.")
    sample: list[list[str]] = Field(
        default=[], description="The first few facts. Literals are in double quotes."
    )
    skipped: int = Field(default=0, description="Lines left out under `skip_bad_lines`.")
    skipped_lines: list[SkippedLine] = Field(default=[], description="The first few of them.")


class ReadingReport(BaseModel, frozen=True):
    format: str
    entities: int = 0
    entity_kind: str = Field(
        default="instances", description="What the entities are: see the setting `entities`."
    )
    other_nodes: int = Field(default=0, description="Nodes that carry evidence but get no answer.")
    not_entities: dict[str, int] = Field(
        default={}, description="Those nodes, counted by the reason why they are not entities."
    )
    left_out: dict[str, int] = Field(
        default={}, description="Nodes and literals that the graph does not hold, by reason."
    )
    labels: list[str] = Field(
        default=[], description="The attributes or columns that give names, the one shown first."
    )
    relations: int = 0
    triples: int = 0
    attributes: int = 0
    literals: int = 0
    files: list[FileReport] = []
    warnings: list[str] = []
