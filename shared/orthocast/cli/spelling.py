"""The library's messages write an option as `name` or `name=value`; here that becomes its flag."""

import re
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
        return " ".join(filter(None, (flags[name], value))) if name in flags else mention[0]

    return re.sub(r"`(\w+)(?:=([^`]+))?`", flag, text)
