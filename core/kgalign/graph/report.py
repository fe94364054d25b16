"""What a reader made of a file, so that a misreading can be seen."""

from pydantic import BaseModel


class ReadingReport(BaseModel, frozen=True):
    format: str
    warnings: list[str] = []
