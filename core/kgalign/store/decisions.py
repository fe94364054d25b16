"""Reviewers' decisions on a job. They are rows of their own, applied when answers are read."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Select, delete, insert, select, update

from kgalign.answer import SIDES
from kgalign.errors import LimitError
from kgalign.formats.decisions import MOST_DECISIONS
from kgalign.review import Decision
from kgalign.store.database import Now
from kgalign.store.problems import ProblemError
from kgalign.store.records import JobDecision
from kgalign.store.results.result import Result
from kgalign.store.results.reviewed import SEED, Ruling
from kgalign.store.rows import find
from kgalign.store.store import Store
from kgalign.store.tables import decisions, jobs


def decisions_of(
    connection: Connection, job: str, after: int = 0, limit: int | None = None
) -> list[JobDecision]:
    """Those that stand, oldest first."""
    query = _of(job).where(~decisions.c.undone, decisions.c.number > after).limit(limit)
    return [JobDecision(**row, **row["content"]) for row in connection.execute(query).mappings()]


def rulings_of(connection: Connection, result: Result) -> list[Ruling]:
    """What the job's stored answers do not yet reflect."""
    query = _of(result.job).where(decisions.c.inherited == decisions.c.undone)
    rulings = []
    for row in connection.execute(query):
        named = [(row.content[side], side) for side in SIDES if row.content[side] is not None]
        rows = tuple(found for entity, side in named for found in result.find(entity, side))
        # An inherited decision may name an entity that this job's graphs lack.
        if len(rows) == len(named):
            rulings.append(Ruling(row.content["decision"], rows, row.undone))
    return rulings


def decide(
    store: Store, owner: str, result: Result, given: Sequence[Decision]
) -> list[JobDecision]:
    """Record all of them or none. Repeating a decision changes nothing."""
    checked = [_checked(result, decision) for decision in given]
    with store.database.writing(owner) as connection:
        find(connection, jobs, owner, result.job)
        return record(connection, result.job, checked, inherited=False)


def record(
    connection: Connection, job: str, given: Iterable[Decision], *, inherited: bool
) -> list[JobDecision]:
    ledger = _Ledger(decisions_of(connection, job))
    number, now = connection.execute(select(jobs.c.revision, Now()).where(jobs.c.id == job)).one()
    recorded, rows = [], []
    for decision in given:
        if (entry := ledger.repeated(decision)) is None:
            number += 1
            row = {"number": number, "inherited": inherited, "created_at": now}
            content = decision.model_dump(include=set(Decision.model_fields))
            ledger.add(entry := JobDecision(**row, **content))
            rows.append(row | {"job_id": job, "content": content, "undone": False})
        recorded.append(entry)
    if len(ledger) > MOST_DECISIONS:
        raise LimitError(f"A job holds at most {MOST_DECISIONS:,} decisions.", part="decisions")
    if rows:
        connection.execute(insert(decisions), rows)
        connection.execute(update(jobs).where(jobs.c.id == job).values(revision=number))
    return recorded


def undo(store: Store, owner: str, job: str, number: int) -> None:
    this = decisions.c.job_id == job, decisions.c.number == number, ~decisions.c.undone
    with store.database.writing(owner) as connection:
        find(connection, jobs, owner, job)
        removed = connection.execute(delete(decisions).where(*this, ~decisions.c.inherited))
        # The stored answers obey an inherited decision, so it must be known to be void.
        voided = connection.execute(update(decisions).where(*this).values(undone=True))
        if not (removed.rowcount or voided.rowcount):
            raise ProblemError(404, f"The job has no decision {number}.")
        connection.execute(update(jobs).filter_by(id=job).values(revision=jobs.c.revision + 1))


def _of(job: str) -> Select[Any]:
    return select(decisions).where(decisions.c.job_id == job).order_by(decisions.c.number)


def _checked(result: Result, decision: Decision) -> Decision:
    ids = {side: id_.strip() for side in SIDES if (id_ := getattr(decision, side)) is not None}
    rows = [result.row_of(id_, side) for side, id_ in ids.items()]
    for row, other, id_ in zip(rows, reversed(rows), ids.values(), strict=True):
        if (stored := result.stored(row)).origin == SEED:
            linked = stored.candidates[:1] == [other]
            if linked == (decision.decision == "reject"):
                seed = "".join(repr(each["entity"]) for each in result.answer(row)["candidates"])
                raise ProblemError(409, f"A seed links {id_!r} to {seed or 'another node'}.")
    return Decision(decision=decision.decision, source=ids.get("source"), target=ids.get("target"))


class _Ledger:
    def __init__(self, entries: Iterable[JobDecision]) -> None:
        self._by_pair: dict[tuple[str | None, str | None], JobDecision] = {}
        self._settling: dict[tuple[str, str], JobDecision] = {}
        for entry in entries:
            self.add(entry)

    def __len__(self) -> int:
        return len(self._by_pair)

    def add(self, entry: JobDecision) -> None:
        self._by_pair[entry.source, entry.target] = entry
        self._settling |= dict.fromkeys(_settled_by(entry), entry)

    def repeated(self, new: Decision) -> JobDecision | None:
        """The same decision, if it stands already. Raises if one stands against it."""
        same_pair = self._by_pair.get((new.source, new.target))
        if same_pair and same_pair.decision == new.decision:
            return same_pair
        for old in filter(None, [same_pair, *map(self._settling.get, _settled_by(new))]):
            raise ProblemError(
                409,
                f"{_said(new)} contradicts decision {old.number}, {_said(old)}. Undo that first.",
            )
        return None


def _settled_by(decision: Decision) -> list[tuple[str, str]]:
    ids = [] if decision.decision == "reject" else [(s, getattr(decision, s)) for s in SIDES]
    return [(side, id_) for side, id_ in ids if id_ is not None]


def _said(decision: Decision) -> str:
    ids = (repr(id_) for id_ in (decision.source, decision.target) if id_ is not None)
    return f"`{decision.decision}` for {' and '.join(ids)}"
