"""Roles by name."""

from orthocast.errors import InputError
from orthocast.v1.access_pb2 import Role

ROLES = ("reader", "submitter", "writer", "admin")  # each includes those before it


def role_named(name: str) -> Role.ValueType:
    if name not in ROLES:
        raise InputError("BAD_ROLE", f"A role is one of {', '.join(ROLES)}, not {name!r}.")
    return Role.Value(f"ROLE_{name.upper()}")


def includes(held: Role.ValueType, needed: Role.ValueType) -> bool:
    return ROLES.index(name_of_role(held)) >= ROLES.index(name_of_role(needed))


def name_of_role(role: Role.ValueType) -> str:
    return Role.Name(role).removeprefix("ROLE_").lower()
