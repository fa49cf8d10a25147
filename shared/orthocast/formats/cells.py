"""What single cells and headers mean."""

import re
from collections import Counter
from collections.abc import Iterable

from orthocast.missing import MISSING

_NUMBER = re.compile(r"[-+−]?(?:[.,]?\d[\d.,'’\u00a0\u202f]*(?:e[-+−]?\d+)?|inf(?:inity)?)", re.I)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return not is_number(cell) and cell.lower() not in MISSING


def key(header: str) -> str:
    """A header without case or punctuation, so that `adj.P.Val` equals `Adj P val`."""
    return re.sub(r"[\W_]", "", header.casefold())


def find_header(headers: Iterable[str], name: str) -> int | None:
    """The position of `name`: as written, or else in any case and punctuation."""
    headers = list(headers)
    if name in headers:
        return headers.index(name)
    return next((i for i, header in enumerate(headers) if key(header) == key(name) != ""), None)


def numbered(names: Iterable[str]) -> list[str]:
    """Repeated names as R reads them: `t`, `t.1`."""
    seen = Counter[str]()
    distinct = []
    for name in names:
        distinct.append(f"{name}.{seen[name]}" if name and seen[name] else name)
        seen[name] += 1
    return distinct
