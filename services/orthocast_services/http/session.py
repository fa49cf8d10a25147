"""The client's own code, sending its messages to this server's handlers as the caller."""

from typing import Any

from google.protobuf.message import Message

from orthocast.artifacts.archive import Kind
from orthocast.client.session import Session, parse_labels
from orthocast.formats.sources import Upload
from orthocast.runner import ONE_THREAD, Runner
from orthocast.verbs import VERBS
from orthocast.wire.channel import method_taking
from orthocast.wire.requests import message_types
from orthocast_services.http.forms import Form, texts_of
from orthocast_services.runtime.call import Call

# A proto's service → the service of ours that has it.
_HOMES = {
    method_taking(message).containing_service: route.service
    for route in VERBS.values()
    for message in message_types(route)
}


def ask(call: Call, request: Message, *files: bytes) -> Any:
    """Of this process if it has the method, and else of its peer."""
    local = (name for name, each in call.process.services.items() if type(request) in each.handlers)
    home = next(local, None) or _HOMES[method_taking(type(request)).containing_service]
    return call.ask(home, request, *files)


class CallerSession(Session):
    """It takes the form's `labels` and `request_id`. No text is ever a path to it."""

    def __init__(self, call: Call, form: Form, identified: type[Message]) -> None:
        self._call, self._identified = call, identified
        self.parent = f"projects/{call.project}"
        self.labels = parse_labels([*filter(None, texts_of("labels", form.pop("labels", [])))])
        self._request_id = "".join(texts_of("request_id", form.pop("request_id", [])))

    def call(self, request: Any, *files: bytes, patience: float = 0) -> Any:
        if hasattr(request, "request_id"):  # the uploads on the way are safe to repeat
            request.request_id = self._request_id if isinstance(request, self._identified) else ""
        return ask(self._call, request, *files)

    def uploading(self, runner: Runner) -> Runner:
        return ONE_THREAD  # the files are read within one call, whose memory would add up

    def is_name(self, source: object) -> bool:
        return isinstance(source, str)

    def stored(self, kind: Kind[Any], source: Any) -> str:
        if isinstance(source, Upload):
            return self.put(kind.name, source.content)
        return source if isinstance(source, str) else super().stored(kind, source)
