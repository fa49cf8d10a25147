"""Carrying out a verb on a server."""

import inspect
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, ParamSpec, TypeVar

from orthocast.client import operations
from orthocast.client.batches import batch_on
from orthocast.client.experiments import measured_already, name_in, validate_upload
from orthocast.client.requests import Sender, message_of
from orthocast.client.session import Session
from orthocast.errors import AccessError
from orthocast.runner import EVERY_CORE
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest
from orthocast.verbs.context import Context
from orthocast.verbs.result import Result
from orthocast.verbs.verb import Verb, as_function
from orthocast.wire.channel import method_taking
from orthocast.wire.requests import message_types
from orthocast.wire.results import result_of

Options = ParamSpec("Options")
Value = TypeVar("Value")


class ServerContext(Context):
    def __init__(self, session: Session) -> None:
        self.session = session

    def is_name(self, source: object) -> bool:
        return self.session.is_name(source)

    def answer(self, verb: Verb, request: Any) -> Result[Any]:
        if verb.name == "batch":
            return batch_on(self.session, request, ServerContext)
        if verb.name in ("effects", "validate"):  # their messages can name only a dataset
            if measured := measured_already(self.session, request):
                return verb.function(measured, Context())
            if verb.name == "validate" and not name_in(self.session, request.source):
                return self._validated(request)
        if not verb.route.messages:
            return verb.function(request, self)
        message, files = message_of(self.session, message_types(verb.route)[0], request)
        match method_taking(type(message)).output_type.name:
            case "Operation":
                return self._operation(verb, request, message, files)
            case "Artifact":
                name = self.session.call(message, *files).name
                return Result(self.session.read(name), name=name)
            case "PredictResponse":
                parts = self.session.call(message)
                result = result_of([part.table for part in parts])
                # For its report: a request of its own, to the model that an alias now names.
                message.request_id = self.session.creating()["request_id"]
                message.model = parts[0].model
                return replace(result, name=parts[0].prediction.name, page=self._page(message))
            case "Applicability":
                return Result(json.loads(self.session.call(message).document_json))
        result = result_of(self.session.call(message, *files))
        return replace(result, page=self._page(message, *files))

    def _page(self, message: Any, *files: bytes) -> Callable[[], bytes] | None:
        """The same request again, for its report. Its inputs are on the server already."""

        def page() -> bytes:
            message.report = True
            parts = self.session.call(message, *files)
            return result_of([getattr(part, "table", part) for part in parts]).files["report"]

        return page if "report" in message.DESCRIPTOR.fields_by_name else None

    def _operation(self, verb: Verb, request: Any, message: Any, files: list[bytes]) -> Result[Any]:
        runner = getattr(request, "runner", EVERY_CORE)
        try:
            made = operations.run(self.session, message, runner, *files)
        except AccessError:
            if not verb.gives_table:
                raise
            # A reader cannot start an operation, but may wait for the method that stores nothing.
            direct, _ = message_of(self.session, message_types(verb.route)[1], request)
            return result_of(self.session.call(direct))
        return Result(made.frame() if verb.gives_table else made)

    def _validated(self, request: Any) -> Result[Any]:
        """A file is checked as it is uploaded, so that it is not stored."""
        sender = Sender(self.session, UploadDatasetRequest(), request)
        for field, value in request.given():
            if field.name != "source":
                sender.send(field, value)
        return Result(validate_upload(self.session, request, sender.message))


class OnServer(Generic[Options, Value]):
    """A verb as a method of the client. It is imported when it is first used."""

    def __init__(self, local: Callable[[], Callable[Options, Value]]) -> None:
        self._local = local

    def __get__(self, session: Session | None, owner: type) -> Callable[Options, Value]:
        local: Any = self._local()
        if session is None:
            return _unbound(local)
        return as_function(local.verb, lambda: ServerContext(session))


def _unbound(local: Any) -> Callable[..., Any]:
    def method(self: Session, *arguments: Any, **options: Any) -> Any:
        return getattr(self, local.__name__)(*arguments, **options)

    signature = inspect.signature(local)
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    method.__name__, method.__doc__ = local.__name__, local.__doc__
    vars(method)["__signature__"] = signature.replace(
        parameters=[own, *signature.parameters.values()]
    )
    return method
