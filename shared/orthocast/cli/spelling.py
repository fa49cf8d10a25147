"""The library's messages write an option as `name` or `name=value`; here that becomes its flag."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

_running: dict[str, str] = {}  # the flags of the command that is running


def learn_flags(command: Any) -> None:
    _running.clear()
    for parameter in command.params:
        if parameter.param_type_name == "option":
            _running[parameter.name] = max(parameter.opts, key=len)


def spelt(message: str) -> str:
    return with_flags(message, _running)


def with_flags(text: str, flags: Mapping[str, str]) -> str:
    def flag(mention: re.Match[str]) -> str:
        name, value = mention.groups()
        if name not in flags:
            return mention[0]
        return f"{flags[name]} {shlex.quote(value)}" if value else flags[name]

    return re.sub(r"`(\w+)(?:=([^`]+))?`", flag, text)
