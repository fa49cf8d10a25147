"""The kinds of option. A request's field is `Annotated[type, Kind("its help")]`.

The kind tells each interface how to take the option; none of them knows one by its name.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import pandas as pd

from orthocast.formats.tables import Source, read_table


@dataclass(frozen=True)
class Option:
    """Text, a number, a flag, or one of a Literal's choices."""

    help: str
    metavar: str | None = None
    _: KW_ONLY
    argument: bool = False  # on the command line, it has no flag
    flags: tuple[str, ...] = ()  # if they are not its name
    panel: str | None = None  # its heading in --help
    wire: str = ""  # the field of the message, if that is not its name
    least: int | None = None
    many: bool = False  # one item or several; on the command line, it may be repeated
    reading: bool = False  # it says how to read the experiment's file, so it goes with the upload


class NameList(Option):
    """Names, as a sequence or as text with commas."""


class Assignments(Option):
    """A mapping of text to text; on the command line, `KEY=VALUE,...`."""


@dataclass(frozen=True)
class InputFile(Option):
    """A file or a frame. A message has the table that `read` makes of it, or else the file."""

    read: Callable[[Source], pd.DataFrame] = read_table


@dataclass(frozen=True)
class Stored(Option):
    """An artifact: its value, its file, or its name on a server. See `Context.open`."""

    _: KW_ONLY
    collection: str
    # A tool may be of another project, and results outlive it. Anything else is data that a result
    # holds: deleting it deletes the result.
    tool: bool = False


@dataclass(frozen=True)
class InputExperiment(Option):
    """One experiment, of one file or several. See `Context.effects` and `Context.experiment`."""

    bare: bool = False  # the request's contrast and reading options are not for it
    species: tuple[str, ...] = ()  # if the verb takes only these, a server stores no other


@dataclass(frozen=True)
class InputExperiments(InputExperiment):
    """Several experiments, a file each. See `named_experiments`."""

    alone: str = ""  # what a single one is called, if not by its file


class InputStudies(Option):
    """A table of studies, and the data that it names. See `Context.studies`."""


class InputRecords(Option):
    """What an index is built of."""


class InputGeneSets(Option):
    """A GMT file, or a mapping of names to genes."""


class InputRankings(Option):
    """Tables from `lineage`, or rankings on a server."""


@dataclass(frozen=True)
class OutputFile(Option):
    """Where the caller writes a file. A server is only told that it is wanted.

    The verb puts it in `Result.files`, unless `draw` can make it of the result's value.
    """

    draw: Callable[[Any], bytes] | None = None
    suffixes: tuple[str, ...] = ()  # that its name may have; any, if empty

    def placeholder(self, name: str) -> str:
        """A server writes no file, so any path will do."""
        return f"{name}{''.join(self.suffixes[:1])}"


@dataclass(frozen=True)
class Threads(Option):
    """A `Runner`. A server has its own, and the caller's only hears of progress."""

    shows_progress: bool = True
