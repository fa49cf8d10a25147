"""A message as its verb's request. Nothing in it can pass for a path on this machine."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.sources import Upload
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.verbs import options
from orthocast.verbs.experiment import ExperimentRequest, SamplesRequest
from orthocast.verbs.request import Field, Request, fields_of
from orthocast.wire.collections import kind_in
from orthocast.wire.requests import by_name, is_set, slot_for, take
from orthocast.wire.table import frame_of
from orthocast.wording import listing

Asked = TypeVar("Asked", bound=Request)


@dataclass(frozen=True)
class SentExperiment:
    """An experiment that only a `ProjectContext` can open. Its `options` override the request's."""

    message: Experiment
    options: dict[str, Any] = field(default_factory=dict)
    species: tuple[str, ...] = ()  # all that its verb takes, if not any


@dataclass(frozen=True)
class SentStudies:
    """No file that the table names is opened: `datasets` has each study's."""

    table: pd.DataFrame
    datasets: dict[str, str]


def request_of(kind: type[Asked], message: Any, call: Any = None, **given: Any) -> Asked:
    """`call` receives the files and loads the artifacts that the message has in place of values."""
    if issubclass(kind, SamplesRequest) and not issubclass(kind, ExperimentRequest):
        _refuse_one_contrast(message)
    wanted = (field for field in fields_of(kind) if field.name not in given)
    return kind(**{field.name: _value(field, message, call) for field in wanted}, **given)


def _refuse_one_contrast(message: Any) -> None:
    """A verb of many arms would not read the options that make one contrast."""
    read = {field.name for field in fields_of(SamplesRequest)}
    unread = [f.name for f, _ in message.experiment.options.ListFields() if f.name not in read]
    if unread:
        raise InputError(
            "BAD_OPTION",
            f"This method takes no {listing(unread)} in experiment.options; its levels are "
            "fields of the request itself.",
        )


def _value(field: Field, message: Any, call: Any) -> Any:
    """None if it is not set."""
    option, slot = field.option, slot_for(message, field)
    if isinstance(option, options.InputExperiment):
        return _experiments(field, message, slot and getattr(*slot))
    if slot is None:
        return None
    holder, name = slot
    if name.endswith("_table") and not is_set(holder, name):
        return _file(field, holder, name.replace("_table", "_file"), call)
    if not (is_set(holder, name) or field.is_required):
        return None
    match option:
        case options.InputStudies():
            return SentStudies(frame_of([message.studies]), dict(message.datasets))
        case options.InputRecords():
            return _records(getattr(holder, name), call)
        case options.InputRankings():
            return rankings_of(getattr(holder, name), call)
    return take(holder, name, option)


def _experiments(field: Field, message: Any, slot: Any) -> Any:
    if slot is None:  # the message is itself an experiment: a dataset and its options
        name = message.dataset if hasattr(message, "dataset") else message.name
        return SentExperiment(Experiment(dataset=name))
    if isinstance(slot, Experiment):
        return _experiment(field, slot) if slot.WhichOneof("source") or field.is_required else None
    if not hasattr(slot, "add"):  # only the datasets' names
        return [SentExperiment(Experiment(dataset=name)) for name in slot]
    named = {
        name: _experiment(field, each.experiment)
        for name, each in by_name(slot, "experiments").items()
    }
    if named or field.is_required:
        return named
    # Before the option took several, the field of its own name took one.
    return _experiments(field, message, getattr(message, field.name))


def _experiment(field: Field, message: Experiment) -> SentExperiment:
    if not message.WhichOneof("source"):
        raise InputError(
            "NO_EXPERIMENT", "The experiment needs a dataset, effects, a table or a uri."
        )
    assert isinstance(field.option, options.InputExperiment)
    given = dict(request_of(ExperimentRequest, message).options())
    return SentExperiment(message, given, field.option.species)


def _file(field: Field, holder: Any, name: str, call: Any) -> Upload | None:
    if holder.HasField(name):
        header = getattr(holder, name)
        return Upload(header.filename, *call.receive([header]))
    if field.is_required:
        raise InputError(
            f"BAD_{field.name.upper()}", f"The request needs {field.name}_table or {name}."
        )
    return None


def _records(sources: Any, call: Any) -> list[Any]:
    headers = [source.file for source in sources if source.HasField("file")]
    files = iter(call.receive(headers) if headers else ())

    def opened(source: Any) -> Any:
        match source.WhichOneof("source"):
            case "file":
                return Upload(source.file.filename, next(files))
            case "records":
                return call.load(kind_in("records"), source.records).upload()
            case "compendium":
                return call.load(kind_in("compendia"), source.compendium)
            case "dataset":
                return {source.id or source.dataset: call.load(kind_in("datasets"), source.dataset)}
            case "effects":
                return {source.id or source.effects: call.load(kind_in("effects"), source.effects)}
        raise InputError("EMPTY_SOURCE", "A source must be a file, compendium, dataset or effects.")

    return [opened(source) for source in sources]


def rankings_of(rankings: Any, call: Any) -> list[pd.DataFrame]:
    return [
        frame_of([each.table])
        if each.HasField("table")
        else call.consult(kind_in("rankings"), each.ranking).frame()
        for each in rankings
    ]
