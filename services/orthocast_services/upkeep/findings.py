"""What the operator's commands last found, kept in the store so that the servers can report it."""

from contextlib import suppress

from orthocast.errors import OrthocastError
from orthocast.store.objects import Store
from orthocast.store.records import Record, Records

KEY = "findings"


class Findings(Record):
    backup_time: float = 0
    damaged: int = 0


def findings_in(store: Store) -> Findings:
    return Records(store, Findings, disposable=True).find(KEY) or Findings()


def note(store: Store, **found: float) -> None:
    with suppress(OrthocastError):  # the store may be full, or the command's key may only read
        Records(store, Findings, disposable=True).update(
            KEY, lambda old: (old or Findings()).changed(**found)
        )
