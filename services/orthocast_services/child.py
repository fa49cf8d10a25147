"""A server's child, which runs the calls that `runtime/lanes.py` sends to its standard input."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from operator import attrgetter
from typing import Any, NoReturn

from google.protobuf.message import Message

from orthocast.errors import OrthocastError
from orthocast.tuning import tune_process
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.envelope import Envelope
from orthocast_services.runtime.lanes import Encoded, Job, Link, Outcome, Question
from orthocast_services.runtime.memory import Reservation
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.telemetry import domain_error, json_logger, log_warnings
from orthocast_services.runtime.ticket import Ticket
from orthocast_services.services import SERVICES, load_services

ORPHAN_SECONDS = 0.2
CONNECTED_SECONDS = 0.05  # for which a caller is taken to stay, since work checks very often


class _Server:
    """The server's side of the call in progress."""

    def __init__(self, link: Link) -> None:
        self._link, self._lock = link, threading.Lock()
        self._seen = time.monotonic()

    def is_connected(self) -> bool:
        if time.monotonic() - self._seen > CONNECTED_SECONDS:
            if not self.ask("envelope.is_connected"):
                return False
            self._seen = time.monotonic()
        return True

    def ask(self, method: str, *arguments: Any, **options: Any) -> Any:
        with self._lock:
            self._link.send(Question(method, arguments, options))
            reply = self._link.receive()
        if isinstance(reply, OrthocastError):
            raise reply
        return reply

    def lend(self, kind: type, path: str, *methods: str, **own: Any) -> Any:
        """A `kind` with the `methods` of the one at `path` in the server's call."""
        lent: Any = object.__new__(kind)
        vars(lent).update({name: partial(self.ask, f"{path}.{name}") for name in methods}, **own)
        return lent


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the server ends it, once its calls are done
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    tune_process()
    log_warnings(log := json_logger(sys.stderr))
    link = Link(socket.socket(fileno=sys.stdin.fileno()))
    with suppress(EOFError, ConnectionError):
        settings, names = link.receive()
        services = load_services(name for name in names if name in SERVICES)
        process, server = Process(settings, services, log), _Server(link)
        quotas = type(process.catalog.quotas)
        process.catalog.quotas = server.lend(quotas, "process.catalog.quotas", "spend")
        for service in filter(attrgetter("portable"), services.values()):
            service.warm()
        gc.freeze()
        link.send(os.getpid())
        while True:
            link.send(_carry_out(link.receive(), process, server))


def _carry_out(job: Job, process: Process, server: _Server) -> Outcome:
    end = time.monotonic() + job.seconds_left
    envelope = Envelope(
        request_id=job.request_id,
        authorization=job.authorization,
        more=iter(()),
        seconds_left=lambda: end - time.monotonic(),
        is_connected=server.is_connected,
        disconnect=partial(server.ask, "envelope.disconnect"),
        logged={},
    )
    memory = server.lend(
        Reservation, "ticket.memory", "add", "needed", "return_to", _checkpoint=envelope.checkpoint
    )
    held = "expect", "hold", "take_turn", "give_turn"
    ticket = server.lend(Ticket, "ticket", *held, memory=memory)
    call = Call(process, job.caller, job.project, job.request.parsed(), envelope, ticket)
    try:
        with memory.reading():
            return Outcome(_encoded(job.work(call)), envelope.logged)
    except Exception as error:
        # A copy has no traceback, which would hold on to all that the call had read.
        return Outcome(copy(domain_error(error, process.log, job.request_id)), envelope.logged)


def _encoded(answer: Any) -> Any:
    if isinstance(answer, Iterator):
        return iter([Encoded.of(message) for message in answer])
    return Encoded.of(answer) if isinstance(answer, Message) else answer


def _end_with(parent: int) -> NoReturn:
    """Even in mid-call, if the server is killed."""
    while os.getppid() == parent:
        time.sleep(ORPHAN_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main()
