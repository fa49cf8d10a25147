"""Who is calling, and what they may do."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from orthocast.errors import AccessError, AuthenticationError
from orthocast.v1.access_pb2 import Role
from orthocast.wire.roles import includes, name_of_role

EVERY_PROJECT = "*"


class RefusedCredentialError(AuthenticationError):
    """A genuine credential that does not count. The audit log says whose it was."""

    def __init__(self, reason: str, message: str, caller: str = "") -> None:
        super().__init__(reason, message)
        self.caller = caller


@dataclass(frozen=True)
class Caller:
    name: str
    roles: Mapping[str, Role.ValueType]  # by project, or under EVERY_PROJECT
    expire_time: datetime | None = None  # of an API key; a token's end is only that of a login

    @property
    def home(self) -> str:
        """Whose share a call uses until its request is read. A project's keys have one together."""
        return self.name.rpartition("/keys/")[0] or self.name

    def require(self, role: Role.ValueType, project: str) -> None:
        """Decided without the store, so a refusal says nothing of what exists."""
        held = (self.roles[key] for key in (project, EVERY_PROJECT) if key in self.roles)
        if not any(includes(each, role) for each in held):
            raise AccessError(
                "ROLE_REQUIRED", f"This needs the role {name_of_role(role)} in projects/{project}."
            )
