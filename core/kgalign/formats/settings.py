"""What a user can state about how to read a file."""

import codecs
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, field_validator

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class ReadingSettings(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    encoding: str | None = Field(
        default=None, description="The encoding of text that is not UTF-8, such as cp1252."
    )
    layout: Literal["triples", "attributes", "records"] | None = Field(
        default=None,
        description="What a table holds: triples, triples whose third cell is a literal, or a"
        " record to a row. By default the table shows it.",
    )
    header: bool | None = Field(
        default=None, description="Whether a table's first row names its columns."
    )
    id_column: str | None = Field(default=None, description="The column of the records' ids.")
    relation_columns: Names | None = Field(
        default=None, description="The columns of records that hold ids. The rest are literals."
    )
    sheet: str | None = Field(default=None, description="The sheet of a workbook with several.")
    attribute_files: Names = Field(
        default=(),
        description="Among a graph's files, the names of those to read with layout=attributes.",
    )
    skip_bad_lines: bool = Field(
        default=False, description="Count and show lines that cannot be read, and go on."
    )
    entities: Literal["instances", "classes", "properties", "all"] | None = Field(
        default=None,
        description="Which nodes get answers. By default the classes of a graph that has few or"
        " no instances, and otherwise the instances.",
    )
    classes: Names = Field(
        default=(), description="Answer only for entities of these classes or their subclasses."
    )
    prefixes: Names = Field(
        default=(), description="Answer only for entities whose ids begin with one of these."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError(f"there is no text encoding {name!r}") from None
        return codecs.lookup(name).name

    def of_file(self, name: str) -> "ReadingSettings":
        return self.of_attributes() if name in self.attribute_files else self

    def of_attributes(self) -> "ReadingSettings":
        return self.model_copy(update={"layout": "attributes"})
