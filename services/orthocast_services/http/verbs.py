"""`POST /v1/projects/{project}:VERB`, for every verb that a server has."""

from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from itertools import chain
from typing import Any

import pandas as pd
from google.protobuf.message import Message

from orthocast.client.context import ServerContext
from orthocast.client.requests import message_of
from orthocast.client.resources import as_dict
from orthocast.verbs import VERBS, verb_named
from orthocast.verbs.request import Field, fields_of
from orthocast.verbs.result import Result
from orthocast.verbs.verb import Verb
from orthocast.wire.channel import method_taking
from orthocast.wire.requests import message_types
from orthocast_services.http import replies
from orthocast_services.http.exchange import Exchange
from orthocast_services.http.forms import options_in, read_form
from orthocast_services.http.session import CallerSession
from orthocast_services.runtime.call import Call

_ACTIONS = {"predict": "translate"}  # as its method that stores the prediction is called


@dataclass(frozen=True)
class VerbRoute:
    verb: Verb
    method = "POST"

    @property
    def action(self) -> str:
        return _ACTIONS.get(self.verb.name, self.verb.name)

    @property
    def path(self) -> str:
        return f"/v1/projects/{{project}}:{self.action}"

    @property
    def message(self) -> type[Message]:
        return message_types(self.verb.route)[0]

    @property
    def resource(self) -> Any:
        """The descriptor of the operation or the artifact that it answers with, if it does."""
        response = method_taking(self.message).output_type
        is_stored = response.name == "Artifact" and not self.verb.gives_table
        return response if is_stored or response.name == "Operation" else None

    @property
    def report(self) -> Field | None:
        fields = (field for field in fields_of(self.verb.request) if field.name == "report")
        return None if self.resource else next(fields, None)

    @property
    def media_types(self) -> list[str]:
        tables = replies.TABLE_TYPES if self.verb.gives_table and not self.resource else ()
        return [*(tables or [replies.JSON]), *([replies.HTML] if self.report else ())]

    def messages(self, exchange: Exchange) -> Iterator[Any]:
        """The form is read only once the caller is known to have the verb's role."""
        holder = "parent" if "parent" in self.message.DESCRIPTOR.fields_by_name else "name"
        project = f"projects/{exchange.request.path_params['project']}"
        return chain([self.message(**{holder: project})], exchange.body())

    def answer(self, exchange: Exchange, call: Call) -> replies.Reply:
        headers = exchange.request.headers
        media_type = replies.accepted(headers.get("accept", ""), self.media_types)
        form = read_form(call, headers)
        session = CallerSession(call, form, self.message)
        given = options_in(form, self.verb.request)
        if media_type == replies.HTML:
            given["report"] = "report.html"
        request = self.verb.request(**given)
        if self.resource:
            message, files = message_of(session, self.message, request)
            status = HTTPStatus.ACCEPTED if self.resource.name == "Operation" else HTTPStatus.OK
            return replies.document(as_dict(session.call(message, *files)), status)
        return self._reply(self.verb.answer(request, ServerContext(session)), media_type)

    def _reply(self, result: Result[Any], media_type: str) -> replies.Reply:
        if not isinstance(result.value, pd.DataFrame):
            return replies.document(result.value)
        if media_type != replies.HTML:
            files = {name: content.decode() for name, content in result.files.items()}
            return replies.table_reply(result.value, media_type, name=result.name, files=files)
        draw = self.report and getattr(self.report.option, "draw", None)
        page = draw(result.value) if draw else result.files["report"]
        headers = replies.headers_of({**result.value.attrs, "name": result.name})
        return replies.Reply(page, replies.HTML, headers=headers)


def verb_routes() -> list[VerbRoute]:
    return [VerbRoute(verb_named(name)) for name, route in VERBS.items() if route.messages]
