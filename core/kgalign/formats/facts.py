"""What every reader of graphs yields."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True, eq=False)
class Facts:
    """Three `large_string` columns of one length."""

    subjects: pa.Array
    predicates: pa.Array
    objects: pa.Array
    literal: bool
    """Whether the objects are texts, not ids."""

    def __len__(self) -> int:
        return len(self.subjects)


def split_facts(
    subjects: pa.Array, predicates: pa.Array, objects: pa.Array, literal: pa.Array
) -> list[Facts]:
    """`literal` is a mask."""
    columns = subjects, predicates, objects
    if literal.true_count in (0, len(literal)):
        return [Facts(*columns, literal=literal.true_count > 0)]
    return [
        Facts(subjects.filter(mask), predicates.filter(mask), objects.filter(mask), kind)
        for mask, kind in ((pc.invert(literal), False), (literal, True))
    ]
