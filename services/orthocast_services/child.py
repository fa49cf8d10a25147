"""A server's child, which runs the calls that `runtime/lanes.py` sends to its standard input."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from orthocast.errors import OrthocastError
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.envelope import Envelope
from orthocast_services.runtime.interpreter import prepare_interpreter
from orthocast_services.runtime.lanes import Encoded, Job, Link, Outcome, Question
from orthocast_services.runtime.memory import Reservation
from orthocast_services.runtime.process import Process
from orthocast_services.runtime.telemetry import domain_error, json_logger
from orthocast_services.runtime.ticket import Ticket
from orthocast_services.services import SERVICES, load_services
from orthocast_services.verbs import PORTABLE

ORPHAN_SECONDS = 0.2


class _Server:
    """The server's side of the call in progress."""

    def __init__(self, link: Link) -> None:
        self._link, self._lock = link, threading.Lock()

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
    prepare_interpreter(log := json_logger(sys.stderr))
    link = Link(socket.socket(fileno=sys.stdin.fileno()))
    with suppress(EOFError, ConnectionError):
        settings, names = link.receive()
        services = load_services(name for name in names if name in SERVICES)
        process, server = Process(settings, services, log), _Server(link)
        quotas = type(process.catalog.quotas)
        process.catalog.quotas = server.lend(quotas, "process.catalog.quotas", "spend")
        for name in services.keys() & PORTABLE:
            services[name].warm()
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
        is_connected=partial(server.ask, "envelope.is_connected"),
        disconnect=partial(server.ask, "envelope.disconnect"),
        logged={},
    )
    memory = server.lend(
        Reservation, "ticket.memory", "add", "needed", "return_to", _checkpoint=envelope.checkpoint
    )
    held = "expect", "hold", "take_turn", "give_turn"
    ticket = server.lend(Ticket, "ticket", *held, memory=memory, has_lane=True)
    request = job.request.parsed()
    call = Call(process, job.caller, job.project, request, envelope, ticket)
    handlers = (service.handlers.get(type(request)) for service in process.services.values())
    try:
        with memory.reading():
            answer = next(filter(None, handlers))(call, request)
        sent = list(map(Encoded.of, answer)) if isinstance(answer, Iterator) else Encoded.of(answer)
    except Exception as error:
        known = domain_error(error, process.log, job.request_id)
        return Outcome(type(known)(known.reason, known.message), envelope.logged)
    return Outcome(sent, envelope.logged)


def _end_with(parent: int) -> NoReturn:
    """Even in mid-call, if the server is killed."""
    while os.getppid() == parent:
        time.sleep(ORPHAN_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main()
