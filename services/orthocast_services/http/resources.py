"""What a server holds, as HTTP resources. A query or a JSON body has the fields of the message."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, make_dataclass
from itertools import chain
from typing import Annotated, Any

from google.longrunning import operations_pb2 as operations
from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from orthocast.client.experiments import upload_dataset
from orthocast.client.resources import as_dict
from orthocast.client.session import parse_labels
from orthocast.errors import InputError, LimitError
from orthocast.formats.sources import Upload
from orthocast.v1 import aliases_pb2 as aliases
from orthocast.v1 import artifacts_pb2 as artifacts
from orthocast.v1 import ingestion_pb2 as ingestion
from orthocast.v1 import keys_pb2 as keys
from orthocast.v1 import projects_pb2 as projects
from orthocast.v1 import reports_pb2 as reports
from orthocast.verbs.experiment import ExperimentRequest, Input
from orthocast.verbs.request import Request, fields_of
from orthocast.wire.channel import method_taking
from orthocast.wire.chunks import header_of
from orthocast.wire.table import frame_of
from orthocast_services.http import replies
from orthocast_services.http.exchange import Exchange
from orthocast_services.http.forms import FILE, options_in, read_form
from orthocast_services.http.session import CallerSession, ask
from orthocast_services.runtime.call import Call

JSON_BYTES = 2**22  # a request is read before its role is known
_PROJECT = "/v1/projects/{project}"
_STREAMS = {"DownloadArtifactResponse": replies.FILE, "RenderReportResponse": replies.HTML}

# What an upload takes: an experiment, and the options that say how to read it.
DatasetRequest: type[Request] = make_dataclass(
    "DatasetRequest",
    [
        ("source", Input),
        *(
            (field.name, Annotated[field.type, field.option], field.default)
            for field in fields_of(ExperimentRequest)
            if field.option.reading or field.name == "species"
        ),
    ],
    bases=(Request,),
    frozen=True,
)


@dataclass(frozen=True)
class ResourceRoute:
    method: str
    path: str
    message: type[Message]

    @property
    def response(self) -> Any:
        return method_taking(self.message).output_type

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @property
    def media_types(self) -> list[str]:
        if self.response.name == "Table":
            return list(replies.TABLE_TYPES)
        return [_STREAMS.get(self.response.name, replies.JSON)]

    def named(self, parameters: dict[str, str]) -> dict[str, str]:
        """The fields that the path gives."""
        name = self.path.removeprefix("/v1/").partition(":")[0].format(**parameters)
        project = "/".join(name.split("/")[:2])
        fields = {"parent": project, "name": name if "{id}" in self.path else project}
        fields["collection"] = parameters.get("collection", "")
        known = self.message.DESCRIPTOR.fields_by_name
        return {field: value for field, value in fields.items() if field in known and value}

    def messages(self, exchange: Exchange) -> Iterator[Any]:
        message, request = self.message(), exchange.request
        try:
            ParseDict(self._query(request.query_params), message)
            ParseDict(json.loads(_whole(exchange.body()) or "{}"), message)
        except (ParseError, RecursionError, TypeError, ValueError) as error:
            raise InputError("BAD_REQUEST", f"The request is not well formed: {error}") from error
        yield ParseDict(self.named(request.path_params), message)

    def answer(self, exchange: Exchange, call: Call) -> replies.Reply:
        media_type = self.media_types[0]
        if self.response.name == "Table":
            accept = exchange.request.headers.get("accept", "")
            media_type = replies.accepted(accept, self.media_types)
            return replies.table_reply(frame_of(ask(call, call.request)), media_type)
        answer = ask(call, call.request)
        if media_type == replies.JSON:
            return replies.document(as_dict(answer))
        return replies.Reply(b"".join(part.chunk for part in answer), media_type)

    def _query(self, query: Any) -> dict[str, Any]:
        """A map is written `labels=KEY=VALUE`, once for each key."""
        fields: dict[str, Any] = dict(query)
        for name, field in self.message.DESCRIPTOR.fields_by_name.items():
            if name in fields and field.is_repeated:
                fields[name] = parse_labels(query.getlist(name))
            elif name in fields and field.type == field.TYPE_BOOL:
                fields[name] = json.loads(fields[name].lower())
        return fields


@dataclass(frozen=True)
class UploadRoute(ResourceRoute):
    """A multipart form: an experiment for `datasets`, or a file that Orthocast wrote."""

    @property
    def response(self) -> Any:
        return artifacts.Artifact.DESCRIPTOR

    def messages(self, exchange: Exchange) -> Iterator[Any]:
        fields: dict[str, Any] = self.named(exchange.request.path_params)
        return chain([self.message(**fields)], exchange.body())

    def answer(self, exchange: Exchange, call: Call) -> replies.Reply:
        form = read_form(call, exchange.request.headers)
        session = CallerSession(call, form, self.message)
        if isinstance(call.request, ingestion.UploadDatasetRequest):
            reading = options_in(form, DatasetRequest)
            name = upload_dataset(session, reading.pop("source"), reading)
            stored = session.call(artifacts.GetArtifactRequest(name=name))
        elif (
            list(form) == [FILE] and isinstance(file := form[FILE].pop(), Upload) and not form[FILE]
        ):
            call.request.labels.update(session.labels)
            call.request.file.CopyFrom(header_of(file.name, file.content))
            stored = session.call(call.request, file.content)
        else:
            raise InputError("BAD_OPTION", f"The form takes one `{FILE}`, and `labels`.")
        return replies.document(as_dict(stored))


def _whole(body: Iterator[bytes]) -> bytes:
    content = bytearray()
    for chunk in body:
        content += chunk
        if len(content) > JSON_BYTES:
            raise LimitError(
                "JSON_TOO_LARGE", "A JSON request may have 4 MiB; send files as a form."
            )
    return bytes(content)


# The first path that fits is taken, so those with a fixed collection or an action come first.
RESOURCE_ROUTES = [
    ResourceRoute("GET", "/v1/projects", projects.ListProjectsRequest),
    ResourceRoute("POST", f"{_PROJECT}:collect", projects.CollectProjectRequest),
    ResourceRoute("POST", f"{_PROJECT}:delete_artifacts", artifacts.DeleteArtifactsRequest),
    ResourceRoute("POST", f"{_PROJECT}:describe_input", ingestion.DescribeInputRequest),
    ResourceRoute("POST", f"{_PROJECT}:render_report", reports.RenderReportRequest),
    ResourceRoute("POST", f"{_PROJECT}:annotate", reports.AnnotatePredictionRequest),
    ResourceRoute("GET", _PROJECT, projects.GetProjectRequest),
    ResourceRoute("PATCH", _PROJECT, projects.UpdateProjectRequest),
    ResourceRoute("DELETE", _PROJECT, projects.DeleteProjectRequest),
    ResourceRoute("GET", f"{_PROJECT}/aliases", aliases.ListAliasesRequest),
    ResourceRoute("GET", f"{_PROJECT}/aliases/{{id}}", aliases.GetAliasRequest),
    ResourceRoute("PUT", f"{_PROJECT}/aliases/{{id}}", aliases.SetAliasRequest),
    ResourceRoute("DELETE", f"{_PROJECT}/aliases/{{id}}", aliases.DeleteAliasRequest),
    ResourceRoute("GET", f"{_PROJECT}/keys", keys.ListKeysRequest),
    ResourceRoute("POST", f"{_PROJECT}/keys", keys.CreateKeyRequest),
    ResourceRoute("POST", f"{_PROJECT}/keys/{{id}}:revoke", keys.RevokeKeyRequest),
    ResourceRoute("GET", f"{_PROJECT}/operations", operations.ListOperationsRequest),
    ResourceRoute("POST", f"{_PROJECT}/operations/{{id}}:wait", operations.WaitOperationRequest),
    ResourceRoute(
        "POST", f"{_PROJECT}/operations/{{id}}:cancel", operations.CancelOperationRequest
    ),
    ResourceRoute("GET", f"{_PROJECT}/operations/{{id}}", operations.GetOperationRequest),
    ResourceRoute("DELETE", f"{_PROJECT}/operations/{{id}}", operations.DeleteOperationRequest),
    UploadRoute("POST", f"{_PROJECT}/datasets", ingestion.UploadDatasetRequest),
    UploadRoute("POST", f"{_PROJECT}/{{collection}}", artifacts.UploadArtifactRequest),
    ResourceRoute("GET", f"{_PROJECT}/{{collection}}", artifacts.ListArtifactsRequest),
    ResourceRoute("GET", f"{_PROJECT}/{{collection}}/{{id}}:read", artifacts.ReadArtifactRequest),
    ResourceRoute(
        "GET", f"{_PROJECT}/{{collection}}/{{id}}:download", artifacts.DownloadArtifactRequest
    ),
    ResourceRoute("GET", f"{_PROJECT}/{{collection}}/{{id}}", artifacts.GetArtifactRequest),
    ResourceRoute("DELETE", f"{_PROJECT}/{{collection}}/{{id}}", artifacts.DeleteArtifactRequest),
]
