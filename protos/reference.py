"""The API as one Markdown page, from the protos and their comments."""

import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import dedent

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    MethodDescriptorProto,
)

PACKAGE = ".orthocast.v1."
HEAD = """\
# API reference

The package `orthocast.v1`, generated from [the protos](../protos/orthocast/v1) by
`python protos/generate.py`. [The gRPC API](api.md) shows how to call it.

Each method lists the fields of its request, which is named after it: `Predict` takes a
`PredictRequest`. A field is a string unless a type is given. These are left out:

- `parent` is `projects/{project}`. Every request has it, unless it has a `name` or lists projects.
- `request_id` and `labels` are in each request that is marked *stores*; see
  [ArtifactService](#artifactservice).
- `page_size` (int32) and `page_token` are in each request that is marked *paged*."""
MARKS = {"*stores*": {"request_id", "labels"}, "*paged*": {"page_size", "page_token"}}
_WRAPPED = re.compile(r"(?<!\n)\n(?!\n|- ) *")

# protoc locates a comment by the field numbers and positions that lead to its element.
Place = tuple[int, ...]
Comments = dict[Place, str]
Described = tuple[DescriptorProto, Place, Comments]


def reference_page(descriptors: bytes) -> str:
    """`descriptors` is protoc's descriptor set, with source information."""
    files = [(file, _comments(file)) for file in FileDescriptorSet.FromString(descriptors).file]
    messages: dict[str, Described] = {
        message.name: (message, (file.MESSAGE_TYPE_FIELD_NUMBER, at), comments)
        for file, comments in files
        for at, message in enumerate(file.message_type)
    }
    services = [text for file, comments in files for text in _services(file, comments, messages)]
    types = [
        _enum(enum, (file.ENUM_TYPE_FIELD_NUMBER, at), comments)
        for file, comments in files
        for at, enum in enumerate(file.enum_type)
    ]
    types += [
        _blocks(f"### {name}", comments[place], _fields((message, place, comments), set()))
        for name, (message, place, comments) in messages.items()
        if not name.endswith("Request")
    ]
    return _blocks(HEAD, *sorted(services), "## Messages and enums", *sorted(types)) + "\n"


def _comments(file: FileDescriptorProto) -> Comments:
    """Unwrapped, so that only a paragraph or an item of a list starts a line."""
    return {
        tuple(place.path): _WRAPPED.sub(" ", dedent(place.leading_comments).strip())
        for place in file.source_code_info.location
    }


def _services(
    file: FileDescriptorProto, comments: Comments, messages: dict[str, Described]
) -> Iterator[str]:
    for at, service in enumerate(file.service):
        place = file.SERVICE_FIELD_NUMBER, at
        methods = (
            _method(method, comments[*place, service.METHOD_FIELD_NUMBER, row], messages)
            for row, method in enumerate(service.method)
        )
        yield _blocks(f"## {service.name}", comments[place], *methods)


def _method(method: MethodDescriptorProto, comment: str, messages: dict[str, Described]) -> str:
    from orthocast.v1.access_pb2 import Role, required_role  # only once the stubs are written

    options = type(method.options).FromString(method.options.SerializeToString())
    role = Role.Name(options.Extensions[required_role]).removeprefix("ROLE_").lower()
    request, place, comments = described = messages[f"{method.name}Request"]
    names = {field.name for field in request.field}
    marks = {mark: fields for mark, fields in MARKS.items() if fields <= names}
    facts = [
        f"Role: {role}",
        *["takes a stream"] * method.client_streaming,
        *marks,
        "returns " + "a stream of " * method.server_streaming + _link(method.output_type),
    ]
    about_request = comments[place].removeprefix(f"The request of {method.name}.")
    return _blocks(
        f"### {method.name}",
        f"{'; '.join(facts)}. {comment} {about_request.strip()}".strip(),
        _fields(described, {"parent"}.union(*marks.values())),
    )


def _enum(enum: EnumDescriptorProto, place: Place, comments: Comments) -> str:
    values = [
        (f"`{value.name}`", comments[*place, enum.VALUE_FIELD_NUMBER, at])
        for at, value in enumerate(enum.value)
    ]
    return _blocks(f"### {enum.name}", comments[place], _list(values))


def _fields(described: Described, shared: set[str]) -> str:
    """A shared field is listed only where it has a comment of its own."""
    message, place, comments = described
    return _list(
        [
            (_field(field, message), comment)
            for at, field in enumerate(message.field)
            if (comment := comments[*place, message.FIELD_FIELD_NUMBER, at])
            or field.name not in shared
        ]
    )


def _field(field: FieldDescriptorProto, message: DescriptorProto) -> str:
    maps = {entry.name: entry for entry in message.nested_type if entry.options.map_entry}
    if entry := maps.get(field.type_name.rpartition(".")[2]):
        kind = "map of {} to {}".format(*map(_field_type, entry.field))
    else:
        kind = "repeated " * (field.label == field.LABEL_REPEATED) + _field_type(field)
    facts = [] if kind == "string" else [kind]
    if field.HasField("oneof_index") and not field.proto3_optional:
        facts.append(f"oneof `{message.oneof_decl[field.oneof_index].name}`")
    return f"`{field.name}`" + (f" ({', '.join(facts)})" if facts else "")


def _field_type(field: FieldDescriptorProto) -> str:
    scalar = field.Type.Name(field.type).removeprefix("TYPE_").lower()
    return _link(field.type_name) if field.type_name else scalar


def _link(full_name: str) -> str:
    if not full_name.startswith(PACKAGE):
        return f"`{full_name[1:]}`"
    name = full_name.removeprefix(PACKAGE)
    return f"[{name}](#{name.removesuffix('Request').lower()})"


def _list(items: list[tuple[str, str]]) -> str:
    """Names with their comments. Neighbours that have none share a line."""
    lines = []
    for commented, run in groupby(items, lambda item: bool(item[1])):
        if commented:
            lines += [f"- {name}: {comment}" for name, comment in run]
        else:
            lines.append("- " + ", ".join(name for name, _ in run))
    return "\n".join(lines)


def _blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
