"""What every reader of graphs yields."""

from dataclasses import dataclass, replace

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
    tags: pa.Array | None = None
    """The literals' languages or datatypes as RDF writes them, if the format has any."""

    def __len__(self) -> int:
        return len(self.subjects)

    def where(self, keep: pa.Array) -> "Facts":
        if keep.true_count == len(self):
            return self
        subjects, predicates = self.subjects.filter(keep), self.predicates.filter(keep)
        tags = None if self.tags is None else self.tags.filter(keep)
        return Facts(subjects, predicates, self.objects.filter(keep), self.literal, tags)


def split_facts(mixed: Facts, literal: pa.Array) -> list[Facts]:
    """The edges and the literals among the facts. `literal` is a mask."""
    edges, literals = replace(mixed, literal=False, tags=None), replace(mixed, literal=True)
    return [edges.where(pc.invert(literal)), literals.where(literal)]
