"""Mistakes in what a user supplied, as opposed to faults in kgalign."""


class InputError(ValueError):
    """Input that cannot be used. `part` is the file or field, such as "source" or "config"."""

    def __init__(
        self,
        cause: str,
        *,
        part: str | None = None,
        line: int | None = None,
        file: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause, self.part, self.line, self.file = cause, part, line, file

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.part, f"line {self.line}" if self.line else None]))
        message = f"{place}: {self.cause}" if place else self.cause
        return f"{message} (in {self.file})" if self.file not in (None, self.part) else message


class LimitError(InputError):
    """Input past a stated limit."""
