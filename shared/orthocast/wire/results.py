"""A verb's table and files as a stream of tables, and back."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from orthocast.v1.table_pb2 import FilePart, Table
from orthocast.verbs.result import Result
from orthocast.wire.chunks import chunks_of
from orthocast.wire.table import frame_of


def file_parts(files: Mapping[str, bytes]) -> Iterator[Table]:
    for name, content in files.items():
        yield from (Table(file=FilePart(name=name, chunk=chunk)) for chunk in chunks_of(content))


def result_of(parts: Sequence[Table]) -> Result[pd.DataFrame]:
    files: dict[str, bytes] = defaultdict(bytes)
    for part in parts:
        if re.fullmatch(r"[\w.]+", part.file.name):  # it becomes the end of a path
            files[part.file.name] += part.file.chunk
    return Result(frame_of(part for part in parts if not part.HasField("file")), files)
