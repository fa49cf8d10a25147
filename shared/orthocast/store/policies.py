"""What the operator allows a project: how much it may store, and for how long."""

import time

from pydantic import Field

from orthocast.errors import LimitError
from orthocast.store.objects import Store
from orthocast.store.records import Record, Records

RECOUNT_SECONDS = 10  # for so long, one replica may not know what the others stored


class Policy(Record):
    max_bytes: int = 0  # no limit if 0
    keep_days: dict[str, int] = Field(default_factory=dict)  # by collection; for ever if absent


def policy_key(project: str) -> str:
    return f"{project}/policy"


def policy_of(store: Store, project: str) -> Policy:
    return Records(store, Policy).find(policy_key(project)) or Policy()


def archived_bytes(store: Store, project: str) -> int:
    return sum(found.size for found in store.walk(f"{project}/archives"))


class Quotas:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._counted: dict[str, tuple[float, int]] = {}

    def spend(self, project: str, size: int) -> None:
        """Count `size` more bytes against `project`, such as projects/p, or refuse them."""
        if not (limit := policy_of(self._store, project).max_bytes):
            return
        stale, used = self._counted.get(project, (0, 0))
        if time.monotonic() > stale or used + size > limit:  # a deletion may have made room
            stale, used = time.monotonic() + RECOUNT_SECONDS, archived_bytes(self._store, project)
        if used + size > limit:
            raise LimitError(
                "PROJECT_QUOTA",
                f"{project} holds {used:,} of its {limit:,} bytes, and this needs {size:,}; delete "
                "artifacts, or have the operator raise its `max_bytes`.",
            )
        self._counted[project] = stale, used + size
