"""`kgalign keys`: who may use the service. It works on the database, not through the API."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from kgalign.errors import InputError
from kgalign_cli.display import say

if TYPE_CHECKING:
    from kgalign.store.store import Store

keys = Typer(name="keys", help="Create, list and revoke API keys.", no_args_is_help=True)


@keys.command()
def create(
    owner: Annotated[str, Option(help="Whose graphs and jobs the key reaches.")] = "default",
) -> None:
    """Print a new key. From now on, every request needs one."""
    from kgalign.store.access import create_key

    if not re.fullmatch(r"[\w.@+-]([\w .@+-]{0,98}[\w.@+-])?", owner):
        raise InputError("Use up to 100 letters, digits, spaces and _.@+-.", part="--owner")
    with _store() as store:
        id_, key = create_key(store, owner)
    say(f"Key {id_} belongs to {owner!r}. It is shown only this once.")
    print(key)


@keys.command("list")
def list_() -> None:
    """Print each key's id, owner, creation and state, separated by tabs."""
    from kgalign.store.access import list_keys

    with _store() as store:
        for key in list_keys(store):
            created = datetime.fromtimestamp(key["created_at"], UTC).isoformat(timespec="seconds")
            state = "revoked" if key["revoked_at"] else "active"
            print(key["id"], key["owner"], created, state, sep="\t")


@keys.command()
def revoke(key: Annotated[str, Argument(help="The key's id, or the key itself.")]) -> None:
    """End a key and its tokens. The owner's graphs and jobs stay."""
    from kgalign.store.access import revoke_key

    with _store() as store:
        revoke_key(store, key.strip())
    say("The key is revoked.")


@contextmanager
def _store() -> Iterator["Store"]:
    from kgalign.store.database import FRESH_SECONDS
    from kgalign.store.deployment import from_environment
    from kgalign_cli.hosting import opened

    with opened(from_environment()) as store:
        yield store
    time.sleep(FRESH_SECONDS)
