"""The library's messages write an option as `name` or `name=value`; here that becomes its flag."""

import re
from typing import Any

_flags: dict[str, str] = {}


def learn_flags(command: Any) -> None:
    _flags.clear()
    for parameter in command.params:
        if parameter.param_type_name == "option":
            _flags[parameter.name] = max(parameter.opts, key=len)


def spelt(message: str) -> str:
    def flag(mention: re.Match[str]) -> str:
        name, value = mention.groups()
        return " ".join(filter(None, (_flags[name], value))) if name in _flags else mention[0]

    return re.sub(r"`(\w+)(?:=([^`]+))?`", flag, message)
