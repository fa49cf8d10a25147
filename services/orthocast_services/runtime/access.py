"""The access rule of every method: a role in the project that its request names."""

from typing import Any

from google.longrunning import operations_pb2
from google.protobuf.message import Message
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from orthocast.errors import AccessError, InputError
from orthocast.v1.access_pb2 import ROLE_READER, ROLE_SUBMITTER, ROLE_WRITER, Role, required_role
from orthocast.v1.projects_pb2 import ListProjectsRequest
from orthocast.wire.channel import method_taking
from orthocast_services.runtime.callers import EVERY_PROJECT, Caller
from orthocast_services.runtime.names import Name, parse

# Our own methods declare `required_role` in their protos. These are defined by others.
_STANDARD_ROLES: dict[type[Message], Role.ValueType] = {
    operations_pb2.GetOperationRequest: ROLE_READER,
    operations_pb2.ListOperationsRequest: ROLE_READER,
    operations_pb2.WaitOperationRequest: ROLE_READER,
    operations_pb2.CancelOperationRequest: ROLE_SUBMITTER,  # of its own; the handler checks
    operations_pb2.DeleteOperationRequest: ROLE_WRITER,
}


def role_for(request: type[Message]) -> Role.ValueType:
    """Unspecified, which is false, if the method declares none."""
    declared = method_taking(request).GetOptions().Extensions[required_role]
    return _STANDARD_ROLES.get(request, declared)


def target_of(request: Any) -> Name:
    if isinstance(request, ListProjectsRequest):
        return Name(EVERY_PROJECT)
    if not hasattr(request, "parent"):
        return parse(request.name)
    if (name := parse(request.parent)).collection:
        raise InputError("BAD_NAME", f"A parent is projects/PROJECT, not {name}.")
    return name


def admit(caller: Caller, request: Message) -> str:
    """The request's project, if the caller may make the request."""
    if isinstance(request, ServerReflectionRequest):  # the API is no project's secret
        return ""
    if not (role := role_for(type(request))):
        raise AccessError("NO_ACCESS_RULE", "This method declares no role, so nobody may call it.")
    project = target_of(request).project
    caller.require(role, project)
    return project
