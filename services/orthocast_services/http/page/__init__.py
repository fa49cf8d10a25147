"""The page at `/`: fixed files, which hold no one's data and call the API as any client does."""

from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from orthocast.formats.writing import table_bytes
from orthocast.usecases.demo import demo_experiment
from orthocast.version import VERSION
from orthocast_services.http.replies import HTML, SANDBOX, Reply, document
from orthocast_services.runtime.settings import Settings

_MEDIA_TYPES = {".html": HTML, ".css": "text/css", ".js": "text/javascript"}
_NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'"
_POLICY = (
    f"{_NOTHING}; script-src 'self'; style-src 'self'; connect-src 'self'; frame-src 'self'; "
    "img-src data:; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# A frame made from text would inherit the page's policy, which forbids a report's inline script.
# This one has its own: no origin and no network. The report's policy then narrows it.
_FRAME_POLICY = (
    f"{_NOTHING}; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; "
    f"frame-ancestors 'self'; {SANDBOX}"
)


def page_routes(settings: Settings) -> list[Route]:
    files = (file for file in Path(__file__).parent.iterdir() if file.suffix in _MEDIA_TYPES)
    replies = {f"/page/{file.name}": _reply(file) for file in files}
    replies["/"] = replies.pop("/page/index.html")
    replies["/page/server.json"] = document({"version": VERSION, "keys": settings.authenticates})
    return [
        *(Route(path, reply.response(), methods=["GET"]) for path, reply in replies.items()),
        Route("/page/simulated_colitis.tsv", _demo),
    ]


def _reply(file: Path) -> Reply:
    policy = _FRAME_POLICY if file.name == "frame.html" else _POLICY
    headers = {"content-security-policy": policy, "referrer-policy": "same-origin"}
    return Reply(file.read_bytes(), _MEDIA_TYPES[file.suffix], headers=headers)


def _demo(_: Request) -> Response:
    return Reply(_demo_file(), "text/tab-separated-values").response()


@cache
def _demo_file() -> bytes:
    return table_bytes(demo_experiment().reset_index(), ".tsv")
