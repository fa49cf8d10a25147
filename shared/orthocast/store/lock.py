"""Mutual exclusion between replicas, for the rare change that spans two records."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from orthocast.store.objects import Store, StoreFullError
from orthocast.store.records import Record, Records


class _Lock(Record):
    holder: str
    until: float


@contextmanager
def locked(store: Store, name: str, seconds: float, *, unless_full: bool = False) -> Iterator[None]:
    """Wait for the lock and hold it. That of a killed holder runs out after `seconds`.

    With `unless_full`, go on without it if the store is full, since nobody else can take it then.
    """
    locks, me = Records(store, _Lock, disposable=True), secrets.token_hex(8)

    def take(lock: _Lock | None) -> _Lock:
        now = time.time()
        return lock if lock and lock.until > now else _Lock(holder=me, until=now + seconds)

    with suppress(StoreFullError) if unless_full else nullcontext():
        while locks.update(name, take).holder != me:
            time.sleep(0.02)
    try:
        yield
    finally:
        locks.update(name, lambda lock: None if lock and lock.holder == me else lock)
