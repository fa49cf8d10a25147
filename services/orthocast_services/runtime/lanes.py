"""The processes in which calls compute: the server's own, and a child for each further core.

The server alone listens, admits and keeps count. A child does one job at a time, and asks the
server for all that calls share, so every limit holds for them together.
"""

import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from google.protobuf.message import Message

from orthocast.errors import OrthocastError, UnavailableError
from orthocast_services.runtime.callers import Caller
from orthocast_services.runtime.memory import CHILD_CACHE_BYTES
from orthocast_services.runtime.service import Service
from orthocast_services.runtime.settings import Settings

if TYPE_CHECKING:
    from orthocast_services.runtime.call import Call

CROWDED_CALLS = 16  # that find every lane taken, before one more is started
WAIT_SECONDS = 0.05  # for a lane. Its holder may be slow, or only waiting for the store
BUFFER_BYTES = 2**22

# A module's function, or a partial of one, that needs only the call's request and the store.
Work = Callable[["Call"], Any]

_in_lane = ContextVar("in_lane", default=False)


class Link:
    """Objects, to and from the other end of a socket pair."""

    def __init__(self, end: socket.socket) -> None:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
        self._end, self._reader = end, end.makefile("rb")

    def send(self, value: object) -> None:
        with self._end.makefile("wb") as writer:
            pickle.dump(value, writer, pickle.HIGHEST_PROTOCOL)

    def receive(self) -> Any:
        return pickle.load(self._reader)

    def close(self) -> None:
        self._reader.close()
        self._end.close()


@dataclass(frozen=True)
class Encoded:
    """A message as its bytes. One that is only passed on is never parsed."""

    kind: type[Message]
    content: bytes

    @classmethod
    def of(cls, message: Message) -> "Encoded":
        return cls(type(message), message.SerializeToString())

    def parsed(self) -> Any:
        return self.kind.FromString(self.content)


@dataclass(frozen=True)
class Job:
    work: Work
    request: Encoded
    caller: Caller
    project: str
    request_id: str
    authorization: str
    seconds_left: float


@dataclass(frozen=True)
class Question:
    """From a child: call this method of the server's `Call`, such as `ticket.hold`."""

    method: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    answer: Any  # what the work returned, with each message `Encoded`, or its OrthocastError
    logged: dict[str, Any]


class _Child:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "orthocast_services.child"],
                stdin=theirs.fileno(),
                start_new_session=True,  # Ctrl-C is for the server, which lets its calls finish
            )
        self.link = Link(ours)

    def run(self, work: Work, call: "Call") -> Outcome:
        envelope = call.envelope
        identity = call.caller, call.project, envelope.request_id, envelope.authorization
        self.link.send(Job(work, Encoded.of(call.request), *identity, envelope.seconds_left()))
        while isinstance(heard := self.link.receive(), Question):
            try:
                reply = attrgetter(heard.method)(call)(*heard.arguments, **heard.options)
            except OrthocastError as error:
                reply = error
            self.link.send(reply)
        assert isinstance(heard, Outcome)
        return heard

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self.link.close()


class Lanes:
    """Children start only once calls crowd, so a server that one process serves stays one."""

    def __init__(self, settings: Settings, services: Mapping[str, Service], log: Any) -> None:
        alone = {"processes": 1, "cache_bytes": min(settings.cache_bytes, CHILD_CACHE_BYTES)}
        self._setup, self._log = (settings.model_copy(update=alone), list(services)), log
        is_portable = any(service.portable for service in services.values())
        self.most_children = settings.processes - 1 if is_portable else 0
        self._children: set[_Child] = set()
        self._free: list[_Child | None] = [None]  # None is this process
        self._crowded = 0
        self._changed = threading.Condition()

    def run(self, work: Work, call: "Call") -> Any:
        if _in_lane.get() or not (taken := self._take()):
            return work(call)
        outside, (child,) = _in_lane.set(True), taken
        try:
            return self._run_in(child, work, call) if child else work(call)
        finally:
            _in_lane.reset(outside)
            self._give(child)

    def close(self) -> None:
        with self._changed:
            self.most_children, children, self._children = 0, self._children, set()
        for child in children:
            child.end()

    def _take(self) -> list[_Child | None]:
        """One lane, or none if all stay taken."""
        with self._changed:
            if not self._free and len(self._children) < self.most_children:
                self._crowded += 1
                if self._crowded % CROWDED_CALLS == 0:
                    self._children.add(child := _Child())
                    threading.Thread(target=self._warm, args=[child], daemon=True).start()
            self._changed.wait_for(lambda: self._free, WAIT_SECONDS if self._children else 0)
            return [self._free.pop()] if self._free else []

    def _give(self, lane: _Child | None) -> None:
        with self._changed:
            if lane is None or lane in self._children:
                self._free.insert(0 if lane else len(self._free), lane)  # its own costs least
                self._changed.notify()

    def _warm(self, child: _Child) -> None:
        with suppress(UnavailableError), self._using(child):
            child.link.send(self._setup)
            self._log.info("child ready", pid=child.link.receive())
            self._give(child)

    def _run_in(self, child: _Child, work: Work, call: "Call") -> Any:
        with self._using(child):
            outcome = child.run(work, call)
        for name, value in outcome.logged.items():
            if isinstance(value, list):
                call.envelope.logged.setdefault(name, []).extend(value)
            else:
                call.envelope.logged[name] = value
        if isinstance(answer := outcome.answer, OrthocastError):
            raise answer
        return answer.parsed() if isinstance(answer, Encoded) else answer

    @contextmanager
    def _using(self, child: _Child) -> Iterator[None]:
        """A child that fails in mid-conversation is ended, and a later crowd starts another."""
        try:
            yield
        except Exception as error:
            with self._changed:
                self._children.discard(child)
            child.end()
            self._log.warning("child lost", type=type(error).__name__)
            raise UnavailableError("PROCESS_LOST", "The call's process ended; try again.") from None
