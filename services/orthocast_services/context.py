"""A project's store, as the place where a verb gets its inputs and leaves what it makes."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from orthocast.artifacts.archive import Kind, content_hash
from orthocast.formats.measured import MEASURED_COLUMNS, measured_effects
from orthocast.provenance import Provenance
from orthocast.runner import ONE_THREAD, Runner
from orthocast.science.dataset import Dataset
from orthocast.science.effects import Effects
from orthocast.science.translate.model import Model
from orthocast.store.catalog import Entry
from orthocast.usecases.effects import DATASET, EFFECTS, measure_effects
from orthocast.usecases.models import MODEL, STARTER, starter_model
from orthocast.v1.artifacts_pb2 import Artifact, FileHeader
from orthocast.v1.effects_pb2 import CreateEffectsRequest
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import ExperimentRequest
from orthocast.wire.collections import kind_in
from orthocast.wire.requests import put
from orthocast.wire.table import arrays_of
from orthocast_services.requests import SentExperiment, request_of
from orthocast_services.resources.aliases import model_version
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.workspace import Workspace

Value = TypeVar("Value")

PART_EXPERIMENTS = 10  # about as long as one experiment's file takes, so that others get their turn
_UNREAD = "account", "quality", "contrast"


class ProjectContext(Context):
    """For an operation, whose worker publishes what is `staged`."""

    staged: Entry
    stores = True

    def __init__(self, workspace: Workspace, runner: Callable[[], Runner]) -> None:
        self.workspace, self._runner = workspace, runner

    def open(self, kind: Kind[Value], source: Any) -> Any:
        if source is None:
            return None
        opening = self.workspace.consult if source.option.tool else self.workspace.load
        return opening(kind, source.name)

    def model(self, source: Any) -> Model:
        if source is None or source.name == STARTER:
            return starter_model()
        return self.workspace.consult(MODEL, model_version(self.workspace, source.name))

    def index(self, source: Any) -> Any:
        return self.open(kind_in("indexes"), source)

    def studies(self, source: Any) -> tuple[pd.DataFrame, Mapping[str, Callable[[], Dataset]]]:
        table, _ = super().studies(source.table)  # its loaders would open paths
        datasets = source.datasets.items()
        return table, {study: self.workspace.loader(DATASET, name) for study, name in datasets}

    def keep(self, kind: Kind[Value], make: Callable[[], Value]) -> Value:
        self.staged = self.workspace.stage(kind, value := make())
        return value

    def runner(self, given: Runner) -> Runner:
        return self._runner()

    @property
    def project(self) -> str:
        return self.workspace.project


class CallContext(ProjectContext):
    """For a call, which can also ask other services, and stores only if its request has an id."""

    kept: Artifact | None = None

    def __init__(self, call: Call, runner: Runner | None = None) -> None:
        super().__init__(call, lambda: runner or call.runner())
        self.call = call
        self.stores = hasattr(call.request, "request_id")

    def keep(self, kind: Kind[Value], make: Callable[[], Value]) -> Value:
        if not self.stores:
            return make()
        made: dict[str, Value] = {}

        def stage() -> Entry:
            entry = self.call.stage(kind, value := make())
            made[entry.name] = value
            return entry

        self.kept = self.call.publish(stage)
        name = self.kept.name  # for a retry, that of the first result
        return made[name] if name in made else self.call.load(kind, name)

    def title(self, source: Any) -> str:
        return str(source.message.title)

    def dataset(self, source: Any, **reading: Any) -> Dataset:
        return self.call.load(DATASET, self._dataset_name(source, source.options))

    def experiment(self, source: Any) -> Any:
        if not isinstance(source, SentExperiment):
            return source
        return self._measured(source.message, source.options) or self.dataset(source)

    def effects(self, source: Any, **options: Any) -> Effects:
        options |= source.options
        if measured := self._measured(source.message, options):
            return measure_effects(measured, **options)  # refuses options that come too late
        return self.call.load(EFFECTS, self._measure(source, options))

    def effects_loader(self, source: Any, **options: Any) -> Callable[[], Effects]:
        if source.message.HasField("table"):
            return super().effects_loader(source, **options)
        options |= source.options
        name = source.message.effects or self._measure(source, options)
        late = options if source.message.effects else {}
        return lambda: measure_effects(self.call.skim(EFFECTS, name, *_UNREAD), **late)

    def in_parts(self, function: Callable[..., dict[str, Value]], request: Any) -> dict[str, Value]:
        sent, rest = self.call.request.experiments, deepcopy(self.call.request)
        rest.ClearField("experiments")
        rest.model = next(iter(self.call.tools), rest.model)  # an alias may move meanwhile
        # Matrices are measured one after another, as each may need most of the memory.
        are_measured = not any(each.experiment.dataset or each.experiment.uri for each in sent)
        size = PART_EXPERIMENTS if are_measured else len(sent)
        work = partial(_answer_part, function, type(request))

        def answer(start: int) -> Any:
            (part := deepcopy(rest)).experiments.extend(sent[start : start + size])
            with self.call.ticket.memory.passing():
                return self.call.about(part).in_any_lane(work)

        # Twice as many as there are lanes, since some wait for the store.
        runner = replace(self.call.runner(), threads=2 * self.call.process.settings.processes)
        answers = runner.map("Sharing out experiments", answer, range(0, len(sent), size))
        return {name: value for each in answers for name, value in each.items()}

    def _measure(self, source: SentExperiment, options: Mapping[str, Any]) -> str:
        request = CreateEffectsRequest(
            **self._creating(), dataset=self._dataset_name(source, options)
        )
        for field, value in ExperimentRequest(**options).given():
            put(request.options, field.name, field.option, value)
        return str(self.call.ask("effects", request).name)

    def _measured(self, sent: Experiment, options: Mapping[str, Any]) -> Effects | None:
        if sent.effects:
            return self.call.load(EFFECTS, sent.effects)
        if not sent.HasField("table"):
            return None
        effects = measured_effects(arrays_of(sent.table, MEASURED_COLUMNS), options.get("species"))
        if not self.stores:
            return effects
        digest = content_hash(sent.table.SerializeToString(deterministic=True))
        return replace(effects, provenance=Provenance({"data": digest}))

    def _dataset_name(self, source: SentExperiment, options: Mapping[str, Any]) -> str:
        if not (sent := source.message).uri:
            return sent.dataset
        upload = UploadDatasetRequest(
            **self._creating(), files=[FileHeader(uri=sent.uri)], allowed_species=source.species
        )
        upload.options.species = options.get("species") or ""
        upload.options.genes = sent.options.genes
        return str(self.call.ask("ingestion", upload)[0].dataset.name)

    def _creating(self) -> dict[str, Any]:
        labels = getattr(self.call.request, "labels", {})
        return {"parent": f"projects/{self.project}", "labels": labels}


def _answer_part(function: Callable[..., Any], kind: type[Any], call: Call) -> Any:
    return function(request_of(kind, call.request, call), CallContext(call, ONE_THREAD))
