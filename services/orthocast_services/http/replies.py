"""Results and errors as HTTP responses, in the format that `Accept` asks for."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import pandas as pd
from grpc import StatusCode
from starlette.responses import Response

from orthocast.errors import InputError, OrthocastError
from orthocast.formats.choices import ChoiceError
from orthocast.formats.writing import table_bytes
from orthocast.wire.chunks import chunks_of
from orthocast.wire.errors import code_of

JSON, HTML, FILE = "application/json", "text/html", "application/octet-stream"
TABLE_TYPES = {
    JSON: ".json",
    "text/tab-separated-values": ".tsv",
    "text/csv": ".csv",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.apache.parquet": ".parquet",
}
# As Google's APIs map them.
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.CANCELLED: 499,
    StatusCode.UNAVAILABLE: 503,
}
_OWN_STATUSES = {"WRONG_METHOD": 405}  # which gRPC has no code for
# A report runs its scripts, but never as this server's own page, which holds a credential.
SANDBOX = "sandbox allow-scripts allow-downloads allow-popups allow-modals"
_ALWAYS = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "content-security-policy": SANDBOX,
}


@dataclass(frozen=True)
class Reply:
    content: bytes
    media_type: str = JSON
    status: int = HTTPStatus.OK
    headers: Mapping[str, str] = field(default_factory=dict)

    def all_headers(self) -> dict[str, str]:
        charset = "; charset=utf-8" if self.media_type.startswith("text/") else ""
        return {**_ALWAYS, "content-type": self.media_type + charset, **self.headers}

    def parts(self) -> Iterator["Reply | bytes"]:
        """Itself, for the headers, and then its content in pieces."""
        yield self
        yield from chunks_of(self.content)

    def response(self) -> Response:
        """For one that passes no gate."""
        return Response(self.content, self.status, self.all_headers())


def document(value: object, status: int = HTTPStatus.OK) -> Reply:
    return Reply(json.dumps(value, allow_nan=False).encode(), status=status)


def failure(error: OrthocastError) -> Reply:
    code = code_of(error)
    status = _OWN_STATUSES.get(error.reason) or _STATUSES.get(code, 500)
    facts = {"code": status, "status": code.name, "reason": error.reason, "message": error.message}
    if isinstance(error, ChoiceError) and error.choices:
        facts["choices"] = error.choices
    headers = {"www-authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
    return Reply(json.dumps({"error": facts}).encode(), status=status, headers=headers)


def table_reply(table: pd.DataFrame, media_type: str, **facts: Any) -> Reply:
    """JSON has the table's `attrs` and the `facts` beside its rows. Headers have the main ones."""
    attrs: Mapping[Any, Any] = table.attrs
    facts = {"notes": [], "warnings": [], **attrs, **{k: v for k, v in facts.items() if v}}
    content = table_bytes(table, TABLE_TYPES[media_type])
    if media_type == JSON:
        head = json.dumps({**facts, "columns": list(table)}).removesuffix("}")
        content = b"".join([head.encode(), b', "rows": ', content, b"}"])
    return Reply(content, media_type, headers=headers_of(facts))


def headers_of(facts: Mapping[Any, Any]) -> dict[str, str]:
    """Only what Orthocast itself names, so no user's text is ever in a header."""
    headers = {
        "orthocast-name": facts.get("name"),
        "orthocast-verdict": facts.get("applicability", {}).get("verdict"),
        "orthocast-warnings": ", ".join(warning["code"] for warning in facts.get("warnings", ())),
    }
    return {name: value for name, value in headers.items() if value and _is_plain(value)}


def accepted(header: str, offered: Sequence[str]) -> str:
    """The best of `offered`, whose first is the default."""
    wishes = [wish.replace(" ", "") for wish in (header or "*/*").lower().split(",")]
    for wish in sorted(filter(_weight, wishes), key=_weight, reverse=True):
        name = wish.partition(";")[0]
        start = name.removesuffix("*/*").removesuffix("*")
        fitting = (
            each for each in offered if each == name or ("*" in name and each.startswith(start))
        )
        if found := next(fitting, None):
            return found
    raise InputError("NOT_ACCEPTABLE", f"Accept must allow one of: {', '.join(offered)}.")


def _weight(wish: str) -> float:
    stated = re.search(r";q=(\d\.?\d*)", wish)
    return float(stated[1]) if stated else 1


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()
