"""The syntax of GEO's SOFT and series matrix files: sections of attributes, with tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.delimited import text_grid
from orthocast.formats.grid import Expected, Grid
from orthocast.formats.sources import File, truncated

_START = re.compile(
    rb'(?im)^(?:\xef\xbb\xbf)?"?(?:\^(?:database|series|platform|sample|dataset|annotation)\b'
    rb"|!(?:series|sample)_\w)"
)
_MARKER = re.compile(r'"?!\w+_table_(begin|end)', re.I)
_ATTRIBUTE = re.compile(r'"? *!([\w/-]+)"? *=?(.*)')


@dataclass
class Section:
    """One `^KIND = name` entity. Attribute names are in lower case, and may repeat."""

    kind: str
    name: str
    attributes: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    table: Grid | None = None
    has_table: bool = False  # which may lack even a header, and is then no `table`


def is_soft(file: File) -> bool:
    return _START.search(file.start[:512]) is not None


def sections(file: File) -> Iterator[Section]:
    """A section's table streams from the file, so read it before asking for the next section."""
    # Submitters' prose in GEO's own files is not always valid UTF-8.
    cursor = _Cursor(file.name, file.blocks(errors="replace"))
    section: Section | None = Section("series", "")
    size = 0
    while (line := cursor.line()) is not None:
        size += len(line) + 256  # with the cost of keeping it
        limits.DECOMPRESSED_BYTES.check(8 * size)
        if line.startswith("^"):
            if section:
                yield section
            kind, _, name = line[1:].partition("=")
            section = Section(kind.strip().lower(), name.strip())
        elif section and (marker := _MARKER.match(line)) and marker[1].lower() == "begin":
            section.has_table = True
            first_row, blocks = cursor.row, cursor.table()
            expected = Expected(numbers=section.kind not in ("platform", "annotation"))
            try:
                section.table = text_grid(file.name, blocks, expected, first_row=first_row)
            except InputError as error:
                if error.reason != "EMPTY_FILE":
                    raise
            yield section
            section = None
            for _ in blocks:
                pass
        elif section and (attribute := _ATTRIBUTE.match(line)):
            section.attributes[attribute[1].lower()].append(attribute[2])
    if section:
        yield section


class _Cursor:
    """Walks attributes a line at a time, and tables a block at a time."""

    def __init__(self, name: str, blocks: Iterator[str]) -> None:
        self._name, self._blocks = name, blocks
        self._block, self._at = "", 0
        self.row = 1

    def line(self) -> str | None:
        if not self._has_more():
            return None
        end = self._block.find("\n", self._at) + 1 or len(self._block)
        return self._take(end).rstrip("\n")

    def table(self) -> Iterator[str]:
        while self._has_more():
            end = self._table_end()
            yield self._take(len(self._block) if end is None else end)
            if end is not None:
                return
        raise truncated(self._name, "a table has no line that ends it")

    def _table_end(self) -> int | None:
        at = self._at
        while (at := self._block.find("!", at)) >= 0:
            start = self._block.rfind("\n", max(at - 2, 0), at) + 1
            if (start or at < 2) and _MARKER.match(self._block, start):
                return start
            at += 1
        return None

    def _has_more(self) -> bool:
        if self._at == len(self._block):
            self._block, self._at = next(self._blocks, ""), 0
        return bool(self._block)

    def _take(self, end: int) -> str:
        text, self._at = self._block[self._at : end], end
        self.row += text.count("\n")
        return text
