"""What a user can state about how to read a file."""

import codecs
import re
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, field_validator

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}
QUOTES = {"double": '"', '"': '"', "single": "'", "'": "'", "none": "none", "": "none"}


class ReadingSettings(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    encoding: str | None = Field(
        default=None, description="The encoding of text that is not UTF-8, such as cp1252."
    )
    delimiter: str | None = Field(
        default=None,
        description="The character between cells, or `tab` or `space`. By default the file"
        " shows it.",
    )
    quote: str | None = Field(
        default=None,
        description="What wraps cells: `double` or `single` quotes, or `none` where quotes are"
        " part of the text. By default the file shows it.",
    )
    layout: Literal["triples", "attributes", "records"] | None = Field(
        default=None,
        description="What a table holds: triples, triples whose third cell is a literal, or a"
        " record to a row. By default the table shows it.",
    )
    header: bool | None = Field(
        default=None, description="Whether a table's first row names its columns."
    )
    id_column: str | tuple[str, ...] | None = Field(
        default=None,
        description="The column of the records' ids, several columns that make an id together,"
        " or `none` to number the rows.",
    )
    table_ids: Literal["shared", "separate"] | None = Field(
        default=None,
        description="Whether an id that several tables use is one entity, or one in each table."
        " By default the tables show it.",
    )
    label_column: str | None = Field(
        default=None,
        description="In a table of links, the column that says whether a row is a match, or"
        " `none`.",
    )
    relation_columns: Names | None = Field(
        default=None,
        description="The columns of records that hold ids, each as COLUMN or COLUMN:TABLE. The"
        " rest are literals.",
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

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        mark = given and DELIMITERS.get(given.lower(), given)
        if mark is not None and not re.fullmatch(r"[^\w\r\n\"'\x80-\U0010ffff]", mark):
            raise ValueError("give one ASCII mark such as ; or |, or tab or space")
        return mark

    @field_validator("quote")
    @classmethod
    def _known_quote(cls, given: str | None) -> str | None:
        if given is not None and given.lower() not in QUOTES:
            raise ValueError("give double, single or none")
        return None if given is None else QUOTES[given.lower()]

    def id_columns(self, titles: list[str]) -> tuple[str, ...] | None:
        """The names in `id_column`, for a table with these columns. `none` gives no name."""
        given = self.id_column
        if not isinstance(given, str):
            return given
        if given in titles:
            return (given,)
        return () if given.lower() == "none" else tuple(map(str.strip, given.split(",")))

    def of_file(self, name: str) -> "ReadingSettings":
        return self.of_attributes() if name in self.attribute_files else self

    def of_attributes(self) -> "ReadingSettings":
        return self.model_copy(update={"layout": "attributes"})
