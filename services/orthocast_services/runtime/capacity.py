"""An allowance, of calls or of bytes, that no one project can use up."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from orthocast.errors import LimitError

POLL_SECONDS = 0.1


class BusyError(LimitError):
    """It would fit if other work were not in the way."""


@dataclass
class Claim:
    """What one piece of work holds of a capacity."""

    project: str
    amount: int = 0


class Capacity:
    """A project may hold `share` of what the others leave, so there is room for a newcomer."""

    def __init__(self, setting: str, total: int, unit: str, *, share: float) -> None:
        self._setting, self._unit, self._share = setting, unit, share
        self.total = total
        self._freed = threading.Condition()
        self._held: Counter[str] = Counter()
        self._stuck: Counter[str] = Counter()  # held by claims that wait for more

    @property
    def used(self) -> int:
        with self._freed:
            return self._held.total()

    @contextmanager
    def claim(self, project: str, amount: int = 0) -> Iterator[Claim]:
        claim = Claim(project)
        self.grow(claim, amount)
        try:
            yield claim
        finally:
            self.shrink(claim, 0)

    def check(self, amount: int) -> None:
        """Refuse what would not fit even on an idle server."""
        if amount > (most := self._room("", Counter())):
            raise LimitError(
                self._setting,
                f"This needs at least {amount:,} {self._unit}, and a project may have {most:,}; "
                f"send less at once, or raise ORTHOCAST_{self._setting}.",
            )

    def grow(self, claim: Claim, amount: int, waits: Callable[[], bool] = lambda: False) -> None:
        """Raise the claim to `amount`. If that does not fit yet, wait for as long as `waits`."""
        self.check(amount)
        project = claim.project
        with self._freed:
            while amount - claim.amount > max(self._room(project, self._held), 0):
                # Claims that could only wait for each other would wait for ever.
                if amount > self._room(project, self._stuck) or not waits():
                    raise BusyError(
                        self._setting,
                        f"The project has its share of the server's {self._unit}; try again later, "
                        f"or raise ORTHOCAST_{self._setting}.",
                    )
                self._stuck[project] += (stuck := claim.amount)
                self._freed.wait(POLL_SECONDS)
                self._stuck -= Counter({project: stuck})
            if amount > claim.amount:
                self._held[project] += amount - claim.amount
                claim.amount = amount

    def shrink(self, claim: Claim, amount: int) -> None:
        with self._freed:
            if amount < claim.amount:
                self._held -= Counter({claim.project: claim.amount - amount})
                claim.amount = amount
                self._freed.notify_all()

    def _room(self, project: str, held: Counter[str]) -> int:
        left_by_others = self.total - held.total() + held[project]
        return math.ceil(self._share * left_by_others) - held[project]
