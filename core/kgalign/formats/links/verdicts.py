"""Which rows of a table of links state a match, where the table also lists pairs that do not."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags
from kgalign.errors import InputError
from kgalign.formats.tables import words
from kgalign.formats.tables.grid import Grid
from kgalign.formats.tables.table import Batch
from kgalign.graph.text import flags, text
from kgalign.settings import nearest

YES = (
    r"(?i)^(\+?1([.,]0*)?|true|t|yes|y|=|(is[ _-]?|exact[ _-]?)?match(ed|es)?|same|equal|duplicate"
    r"|pos(itive)?|correct|accept(ed)?|confirmed)$"
)
DENIAL = (
    r"(non?|not|un|mis)[ _-]?(a )?(match(ed|es)?|same|equal|duplicate)|different|distinct"
    r"|neg(ative)?|incorrect|wrong|reject(ed)?|dangling|unsure|uncertain|unknown|maybe"
)
NO = rf"(?i)^((0|-1)([.,]0*)?|false|f|no|n|!=|\?|{DENIAL}|)$"
"""These state no match, whether they deny one or leave it open."""
SCORE = r"^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?$"
LEAST_SCORE = 0.5
"""A pair that its own file scores below this is more likely no match."""


@dataclass(frozen=True)
class Verdicts:
    """A column that says of each row whether it is a match."""

    place: int
    title: str
    scores: bool
    """Whether the column may hold any number, and not only yes or no."""

    def matches(self, batch: Batch) -> Flags:
        cells = batch.columns[self.place]
        if words.word(self.title) == "decision" and _fit(cells, "(?i)^(reject|dangling)$").any():
            raise InputError(
                "This is a file of decisions, and not all of its rows are links. Give it as"
                " `decisions` instead."
            )
        is_number = pc.match_substring_regex(cells, SCORE)
        written = pc.replace_substring(pc.if_else(is_number, cells, None), ",", ".")
        numbers = pc.utf8_trim(written, "+%").cast(pa.float64()).to_numpy(zero_copy_only=False)
        numbers = numbers / np.where(flags(pc.ends_with(cells, "%")), 100, 1)
        yes: Flags = _fit(cells, YES) | (numbers >= LEAST_SCORE if self.scores else numbers == 1)
        understood = _fit(cells, NO) | (
            flags(is_number) if self.scores else np.isin(numbers, (0, -1))
        )
        if words.word(self.title) in words.SCORE:
            # A score that is left out, as SSSOM allows, takes nothing from the link.
            yes |= ~batch.filled(self.place)
        if len(odd := (~yes & ~understood).nonzero()[0]):
            raise InputError(
                f"It is not clear whether {cells[int(odd[0])].as_py()[:60]!r}, in column"
                f" {self.title!r}, says that the pair is a match. Write 1 or 0, or set"
                " `label_column` to the column that says so, or to none.",
                line=int(batch.lines[odd[0]]),
            )
        return yes


def verdict_columns(grid: Grid, taken: tuple[int | None, ...]) -> list[Verdicts]:
    """The columns, besides the taken ones, that a row must pass to be a link."""
    titles, stated = grid.titles(), grid.table.settings.label_column
    if stated in titles:
        return [Verdicts(titles.index(stated), stated, words.word(stated) in words.SCORE)]
    if stated is not None:
        if stated.lower() == "none":
            return []
        advice = nearest(stated, titles)
        raise InputError(f"There is no column {stated!r} for label_column. {advice}")
    names = {p: words.word(title) for p, title in enumerate(grid.names or titles) if p not in taken}
    if not grid.names:
        return [Verdicts(place, titles[place], True) for place in names]
    labels = [Verdicts(p, titles[p], False) for p, name in names.items() if name in words.DECISION]
    others = [p for p, name in names.items() if name and _denies(grid.column(p))]
    others = [p for p in others if names[p] not in words.SCORE]
    if not labels and others:
        if len(names) > 1 and not _fit(text(grid.column(others[0])), f"(?i)^({DENIAL})$").any():
            raise InputError(
                f"The column {titles[others[0]]!r} may say which pairs are matches. Set"
                " `label_column` to the column that says so, or to none."
            )
        labels = [Verdicts(others[0], titles[others[0]], False)]
    return labels or [Verdicts(p, titles[p], True) for p, n in names.items() if n in words.SCORE]


def are_verdicts(cells: list[str]) -> bool:
    """Whether every cell is a yes, a no or a score."""
    return bool(_fit(text(cells), f"({YES})|({NO})|({SCORE})").all())


def _denies(cells: list[str]) -> bool:
    """Whether the cells say of some pair that it is no match."""
    filled = text([cell for cell in cells if cell])
    yes, no = _fit(filled, YES), _fit(filled, NO)
    return bool(_fit(filled, f"(?i)^({DENIAL})$").any() or (no.any() and (yes | no).all()))


def _fit(cells: pa.Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(cells, pattern))
