"""What a project may store, and for how long; and erasing it."""

from collections.abc import Mapping

from orthocast.client.resources import Resource, as_dict
from orthocast.client.session import Session
from orthocast.errors import InputError
from orthocast.v1 import projects_pb2 as pb


def update_project(
    session: Session,
    project: str,
    *,
    max_bytes: int | None = None,
    keep_days: Mapping[str, int] | None = None,
) -> Resource:
    """Set its quota, and the days for which each named collection is kept. 0 lifts a limit."""
    try:
        request = pb.UpdateProjectRequest(
            name=project_name(project), max_bytes=max_bytes, keep_days=keep_days
        )
    except (TypeError, ValueError) as error:
        raise InputError("BAD_POLICY", f"Bytes and days are whole numbers: {error}.") from None
    return as_dict(session.call(request))


def collect_project(session: Session, project: str) -> Resource:
    """Remove now what has `expired`, and the `leftovers` that nothing refers to."""
    return as_dict(session.call(pb.CollectProjectRequest(name=project_name(project))))


def erase_project(session: Session, project: str, *, force: bool = False) -> None:
    """Remove every object of a project, for good. Without `force`, only say what it holds."""
    session.call(pb.DeleteProjectRequest(name=project_name(project), force=force))


def project_name(project: str) -> str:
    return project if "/" in project else f"projects/{project}"
