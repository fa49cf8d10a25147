"""Whether a folder or bucket holds a store, and making one only where none was lost."""

import secrets
import time
from collections.abc import Callable

from orthocast.errors import OrthocastError, PreconditionError, UnavailableError
from orthocast.store.objects import Store, StoreFullError

LAYOUT_KEY, LAYOUT = "layout", b"1\n"
IDENTITY_KEY = "identity"  # tells the backups of one store from those of its replacement


def prepare(store: Store, *, create: bool = True) -> None:
    """Make `store` ready for use, or refuse it."""
    if store.is_marked() or not create:  # the mark comes after the layout, and outlives it
        require(store)
    try:
        initialise(store)
    except StoreFullError:  # a server must start, for anyone to make room
        if not is_prepared(store):
            raise


def initialise(store: Store) -> None:
    """Make `store` one, whatever was there before. It keeps what it holds."""
    store.create()
    _check_conditions(store)
    while not is_prepared(store):
        store.swap(LAYOUT_KEY, LAYOUT, store.get(LAYOUT_KEY))
    store.swap(IDENTITY_KEY, secrets.token_hex(16).encode(), None)
    store.mark()


def patiently(
    step: Callable[[], None], tell: Callable[[str], object], *, until_made: bool = False
) -> None:
    """Repeat `step` while the store does not answer and, if `until_made`, while there is none."""
    while True:
        try:
            return step()
        except OrthocastError as error:
            if not (
                isinstance(error, UnavailableError) or (until_made and error.reason == "NO_STORE")
            ):
                raise
            tell(error.message)
            time.sleep(1)


def require(store: Store) -> None:
    if not (store.exists() and is_prepared(store)):
        raise PreconditionError(
            "NO_STORE",
            "ORTHOCAST_STORE holds no store, or has lost it. Run `orthocast-server restore` with "
            "a backup, or `orthocast-server init` to go on with what is there.",
        )


def is_prepared(store: Store) -> bool:
    content = layout.content if (layout := store.get(LAYOUT_KEY)) else b""
    if content.strip().isdigit() and int(content) > int(LAYOUT):
        raise PreconditionError("NEWER_FORMAT", "A newer Orthocast wrote this store; upgrade.")
    return content == LAYOUT


def identity_of(store: Store) -> bytes:
    return stored.content if (stored := store.get(IDENTITY_KEY)) else b""


def _check_conditions(store: Store) -> None:
    key = f"probes/{secrets.token_hex(8)}"
    store.put(key, b"first")
    try:
        first = store.get(key)
        honoured = (
            not store.swap(key, b"as if absent", None)
            and store.swap(key, b"second", first)
            and not store.swap(key, b"as if unchanged", first)
        )
    finally:
        store.remove(key)
    if not honoured:
        raise PreconditionError(
            "NO_CONDITIONAL_WRITES",
            "The store ignores If-Match or If-None-Match on PUT, so replicas would overwrite each "
            "other's records. Point ORTHOCAST_STORE at one that has conditional writes.",
        )
