"""Where a verb gets its inputs and leaves what it makes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

import pandas as pd

from orthocast.artifacts.archive import Kind
from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.runner import Runner
from orthocast.science.atlas import Atlas
from orthocast.science.dataset import Dataset
from orthocast.science.effects import Effects
from orthocast.science.translate.model import Model
from orthocast.usecases.atlas import ATLAS, bundled_atlas
from orthocast.usecases.effects import Experiment, ExperimentOptions, measure_effects, open_dataset
from orthocast.usecases.models import open_model
from orthocast.usecases.titles import file_title
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result

if TYPE_CHECKING:
    from orthocast.science.matching.index import Index
    from orthocast.verbs.verb import Verb

Value = TypeVar("Value")
Asked = TypeVar("Asked", bound=Request)


class Context:
    """This machine's files. A server has a subclass for a project's store, and the client one that
    sends requests there.

    On a server, an artifact or an experiment in a request is a name that only the context can open.
    """

    stores = False  # whether `keep` stores what it is given

    def answer(self, verb: "Verb", request: Request) -> Result[Any]:
        return verb.function(request, self)

    @overload
    def open(self, kind: Kind[Value], source: Value | PathLike) -> Value: ...
    @overload
    def open(self, kind: Kind[Value], source: Value | PathLike | None) -> Value | None: ...
    def open(self, kind: Kind[Value], source: Value | PathLike | None) -> Value | None:
        """The value of a `Stored` option."""
        return None if source is None else kind.resolve(source)

    def model(self, source: Model | PathLike | None) -> Model:
        return open_model(source)

    def atlas(self, source: Atlas | PathLike | None) -> Atlas:
        return self.open(ATLAS, source) or bundled_atlas()

    def index(self, source: "Index | PathLike") -> "Index":
        from orthocast.usecases.matching.indexing import open_index

        return open_index(source)

    def dataset(self, source: Source, **reading: Unpack[ExperimentOptions]) -> Dataset:
        return open_dataset(source, **reading)

    def experiment(self, source: Experiment) -> Experiment:
        """The experiment in a form that the use cases read. Nothing is measured or stored."""
        return source

    def effects(self, source: Experiment, **options: Unpack[ExperimentOptions]) -> Effects:
        """The experiment's effects, which a server stores."""
        return measure_effects(source, **options)

    def effects_loader(
        self, source: Experiment, **options: Unpack[ExperimentOptions]
    ) -> Callable[[], Effects]:
        """For one of many: it runs on any thread, keeps nothing, and may give only the genes."""
        return partial(self.effects, source, **options)

    def in_parts(
        self, function: Callable[[Asked, "Context"], dict[str, Value]], request: Asked
    ) -> dict[str, Value]:
        """What a module's `function` gives for each of the request's `experiments`.

        A server hands a part of them at a time to each of its processes.
        """
        return function(request, self)

    def is_name(self, source: object) -> bool:
        """Whether `source` stands for something on a server, and must not be opened as a file."""
        return False

    def title(self, source: Experiment) -> str:
        return file_title(source)

    def studies(self, source: Source) -> tuple[pd.DataFrame, Mapping[str, Callable[[], Dataset]]]:
        """The checked table, and a function that reads each study's data."""
        from orthocast.usecases.studies import read_studies

        return read_studies(source)

    def keep(self, kind: Kind[Value], make: Callable[[], Value]) -> Value:
        """What `make` returns. A server stores it, and does not call `make` again for a retry."""
        return make()

    def runner(self, given: Runner) -> Runner:
        """On a server, its own, which stops at the caller's deadline."""
        return given

    @property
    def project(self) -> str:
        """Whose downloads may be reused. Projects share none, so that timing tells nothing."""
        return ""
