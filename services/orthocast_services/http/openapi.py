"""The OpenAPI document, from the verbs' requests and the protos."""

import inspect
import re
from collections.abc import Sequence
from typing import Any

from orthocast.verbs import options
from orthocast.verbs.request import Field, Request
from orthocast.version import VERSION
from orthocast.wire.channel import method_taking
from orthocast.wire.roles import name_of_role
from orthocast_services.http import replies
from orthocast_services.http.forms import FILE, FORM_TYPES, main_input, offered_fields
from orthocast_services.http.resources import DatasetRequest, ResourceRoute, UploadRoute
from orthocast_services.http.verbs import VerbRoute
from orthocast_services.runtime.access import role_for

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_FILE: Schema = {"type": "string", "format": "binary"}
_ANY: Schema = {"type": "object", "additionalProperties": True}
_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string"}
_WELL_KNOWN = {
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
    "google.protobuf.Duration": {"type": "string", "description": "Such as 30s."},
    "google.protobuf.Any": _ANY,
    "google.protobuf.Empty": _ANY,
}


def openapi_document(routes: Sequence[VerbRoute | ResourceRoute]) -> Schema:
    schemas = _own_schemas()
    paths: dict[str, Schema] = {}
    for route in routes:
        method = method_taking(route.message)
        names = re.findall(r"{(\w+)}", route.path)
        operation: Schema = {
            "operationId": route.action if isinstance(route, VerbRoute) else method.name,
            "tags": ["verbs" if isinstance(route, VerbRoute) else "resources"],
            "description": f"As {method.name} over gRPC. It needs the role "
            f"{name_of_role(role_for(route.message))}.",
            "parameters": [
                {"name": name, "in": "path", "required": True, "schema": _TEXT} for name in names
            ],
        }
        describe = _describe_verb if isinstance(route, VerbRoute) else _describe_resource
        describe(route, operation, schemas)  # type: ignore[arg-type]
        error = {"description": "An error.", "content": {replies.JSON: {"schema": _ref("Error")}}}
        operation["responses"]["default"] = error
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.0.3",
        "info": {"title": "Orthocast", "version": VERSION},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"key": []}],
    }


def _describe_verb(route: VerbRoute, operation: Schema, schemas: Schema) -> None:
    summary, _, more = (inspect.getdoc(route.verb.function) or "").partition("\n\n")
    operation |= {"summary": summary, "description": f"{more} {operation['description']}".strip()}
    operation["requestBody"] = _form(route.verb.request)
    answer = _ref("Result") if route.verb.gives_table else _ANY
    if route.resource:
        answer = _message(route.resource, schemas)
    status = "202" if route.resource and route.resource.name == "Operation" else "200"
    operation["responses"] = {status: _response(route.media_types, answer)}


def _describe_resource(route: ResourceRoute, operation: Schema, schemas: Schema) -> None:
    given = route.named({parameter["name"]: "x" for parameter in operation["parameters"]})
    fields = [field for field in route.message.DESCRIPTOR.fields if field.name not in given]
    if isinstance(route, UploadRoute):
        operation["requestBody"] = _form(None if "collection" in given else DatasetRequest)
    elif route.has_body:
        body = _object({field.name: _field(field, schemas) for field in fields})
        operation["requestBody"] = {"content": {replies.JSON: {"schema": body}}}
    else:
        operation["parameters"] += [
            {
                "name": field.name,
                "in": "query",
                "schema": _pairs() if field.is_repeated else _field(field, schemas),
            }
            for field in fields
        ]
    is_table = route.response.name == "Table"
    is_json = route.media_types == [replies.JSON]
    answer = _ref("Result") if is_table else _message(route.response, schemas) if is_json else _FILE
    operation["responses"] = {"200": _response(route.media_types, answer)}


def _response(media_types: Sequence[str], answer: Schema) -> Schema:
    content = {
        name: {"schema": answer if name == replies.JSON else _TEXT if "text/" in name else _FILE}
        for name in media_types
    }
    return {"description": "In the format that `Accept` asks for.", "content": content}


def _form(request: type[Request] | None) -> Schema:
    """Without a request, the form of one file that Orthocast wrote."""
    properties: Schema = {FILE: _FILE}
    if request:
        properties = {field.name: _option(field) for field in offered_fields(request)}
        if main := main_input(request):
            properties[FILE] = properties[main.name]
            names = f"In place of `{FILE}`: the name of something stored, or s3://bucket/key."
            properties[main.name] = _list(_TEXT) | {"description": names}
    properties["labels"] = _pairs()
    properties["request_id"] = _TEXT | {"description": "Makes a retry safe."}
    return {"required": True, "content": {FORM_TYPES[0]: {"schema": _object(properties)}}}


def _option(field: Field) -> Schema:
    schema: Schema = {"type": _SCALARS[field.scalar]}
    text = field.option.help
    if isinstance(field.option, options.OutputFile):
        schema, text = {"type": "boolean"}, "Also put this in the JSON result's `files`."
    elif isinstance(field.option, options.Stored | options.InputGeneSets):
        text += " A name; a file of that field's name does too."
    elif field.takes_files:
        schema = _FILE
    elif field.choices:
        schema["enum"] = list(field.choices)
    return (_list(schema) if field.is_repeated else schema) | {"description": text}


def _message(descriptor: Any, schemas: Schema) -> Schema:
    """As `as_dict` writes it."""
    if known := _WELL_KNOWN.get(descriptor.full_name):
        return known
    if descriptor.name not in schemas:
        schemas[descriptor.name] = _ANY  # so that a message may hold itself
        properties = {field.name: _field(field, schemas) for field in descriptor.fields}
        if properties.pop("provenance_json", None):
            properties["provenance"] = _ANY
        schemas[descriptor.name] = _object(properties)
    return _ref(descriptor.name)


def _field(field: Any, schemas: Schema) -> Schema:
    if (inner := field.message_type) and inner.GetOptions().map_entry:
        return {"type": "object", "additionalProperties": _field(inner.fields[1], schemas)}
    if inner:
        schema = _message(inner, schemas)
    elif field.enum_type:
        schema = {"type": "string", "enum": list(field.enum_type.values_by_name)}
    else:
        kinds = {
            field.CPPTYPE_BOOL: "boolean",
            field.CPPTYPE_STRING: "string",
            field.CPPTYPE_DOUBLE: "number",
            field.CPPTYPE_FLOAT: "number",
        }
        schema = {"type": kinds.get(field.cpp_type, "integer")}
    return _list(schema) if field.is_repeated else schema


def _own_schemas() -> Schema:
    error: Schema = {
        "code": {"type": "integer"},
        "status": _TEXT,
        "reason": _TEXT,
        "message": _TEXT,
    }
    error["choices"] = _ANY | {"description": "By name, what to add to `columns` to read each."}
    result = {
        "name": _TEXT | {"description": "Of the artifact, if one was stored."},
        "columns": _list(_TEXT),
        "rows": _list(_ANY),
        "notes": _list(_TEXT),
        "warnings": _list(_ref("Warning")),
        "applicability": _ANY,
        "files": {"type": "object", "additionalProperties": _TEXT},
    }
    return {
        "Error": _object({"error": _object(error)}),
        "Result": _object(result) | {"required": ["columns", "rows", "notes", "warnings"]},
        "Warning": _object({"code": _TEXT, "message": _TEXT}),
    }


def _pairs() -> Schema:
    return _list(_TEXT) | {"description": "KEY=VALUE, once for each."}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}
