"""API keys, and expiring read-only tokens for one job. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, insert, select, update

from kgalign.errors import InputError
from kgalign.store.database import Now
from kgalign.store.rows import Row, find
from kgalign.store.store import Store
from kgalign.store.tables import api_keys, jobs, tokens


@dataclass(frozen=True)
class Caller:
    owner: str
    key: str | None = None
    """The id of the key that was shown."""
    job: str | None = None
    """For a token, the only job that may be read."""


def create_key(store: Store, owner: str) -> tuple[str, str]:
    """The key's id, and the key, which begins with that id and cannot be had again."""
    id_ = secrets.token_hex(4)
    key = f"kga_{id_}_{secrets.token_hex(24)}"
    with store.database.writing() as connection:
        row = {"id": id_, "hash": _hash(key), "owner": owner, "created_at": Now()}
        connection.execute(insert(api_keys).values(row))
    return id_, key


def list_keys(store: Store) -> Sequence[Row]:
    with store.database.reading() as connection:
        return connection.execute(select(api_keys).order_by(api_keys.c.created_at)).mappings().all()


def revoke_key(store: Store, id_or_key: str) -> None:
    """The row stays, so that revoking the last key does not open the service."""
    named = (api_keys.c.id == id_or_key) | (api_keys.c.hash == _hash(id_or_key))
    revoked = update(api_keys).values(revoked_at=func.coalesce(api_keys.c.revoked_at, Now()))
    with store.database.writing() as connection:
        if not connection.execute(revoked.where(named)).rowcount:
            raise InputError("There is no such key. `kgalign keys list` shows their ids.")


def has_had_keys(store: Store) -> bool:
    with store.database.reading() as connection:
        return connection.scalar(select(api_keys.c.id).limit(1)) is not None


def caller_with_key(store: Store, key: str) -> Caller | None:
    query = select(api_keys.c.owner, api_keys.c.id).filter_by(hash=_hash(key), revoked_at=None)
    with store.database.reading() as connection:
        row = connection.execute(query).first()
    return Caller(*row) if row else None


def create_token(store: Store, caller: Caller, job: str, seconds: float) -> tuple[str, float]:
    """The token, and when it expires. It also ends with its job, and with the key that made it."""
    token = f"kgt_{secrets.token_hex(24)}"
    row = {"hash": _hash(token), "job_id": job, "key_id": caller.key, "expires_at": Now() + seconds}
    with store.database.writing(caller.owner) as connection:
        find(connection, jobs, caller.owner, job)
        connection.execute(delete(tokens).where(tokens.c.expires_at < Now()))
        made = connection.execute(insert(tokens).values(row).returning(tokens.c.expires_at))
        return token, made.scalar_one()


def caller_with_token(store: Store, token: str) -> Caller | None:
    query = (
        select(jobs.c.owner, tokens.c.key_id, jobs.c.id)
        .select_from(tokens.join(jobs).outerjoin(api_keys))
        .where(tokens.c.hash == _hash(token), tokens.c.expires_at > Now())
        .where(api_keys.c.revoked_at.is_(None))
    )
    with store.database.reading() as connection:
        row = connection.execute(query).first()
    return Caller(*row) if row else None


def _hash(secret: str) -> str:
    """These secrets are random and long, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
