"""A request as its message. What the server lacks is uploaded on the way."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from orthocast.client.experiments import contents_of, reading_of, refuse_reading, send_experiment
from orthocast.client.resources import list_collection, model_reference
from orthocast.client.session import Session, collection_in
from orthocast.errors import InputError
from orthocast.formats.tables import Source, read_table
from orthocast.options import several
from orthocast.runner import EVERY_CORE
from orthocast.science.compendium import Compendium
from orthocast.science.effects import Effects
from orthocast.usecases.effects import DATASET, EFFECTS, check_species
from orthocast.usecases.genes import GENES
from orthocast.usecases.signatures import blaming
from orthocast.usecases.titles import named_experiments
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest
from orthocast.v1.matching_pb2 import IndexSource
from orthocast.v1.reports_pb2 import LineageRanking
from orthocast.verbs import options
from orthocast.verbs.request import Field, Request
from orthocast.wire.chunks import header_of
from orthocast.wire.collections import kind_in
from orthocast.wire.requests import Reference, put, slot_for
from orthocast.wire.table import table_of

_RANKING_COLUMNS = ["gene", "precision", "lineage"]
_INDEXED = {
    "records": "records",
    "compendia": "compendium",
    "datasets": "dataset",
    "effects": "effects",
}


def message_of(session: Session, kind: type[Any], request: Request) -> tuple[Any, list[bytes]]:
    """The message, and the files that follow it."""
    known = kind.DESCRIPTOR.fields_by_name
    message = kind(**{name: value for name, value in session.creating().items() if name in known})
    sender = Sender(session, message, request)
    # Experiments go last, so that a bad option is refused before they are stored.
    for field, value in sorted(
        request.given(), key=lambda given: isinstance(given[0].option, options.InputExperiment)
    ):
        sender.send(field, value)
    return message, sender.files


class Sender:
    def __init__(self, session: Session, message: Any, request: Request) -> None:
        self.session, self.message, self.request = session, message, request
        self.files: list[bytes] = []
        self._runner = session.uploading(getattr(request, "runner", EVERY_CORE))

    def send(self, field: Field, value: Any) -> None:
        option, slot = field.option, slot_for(self.message, field)
        if isinstance(option, options.InputExperiment):
            self._experiments(option, slot and getattr(*slot), value)
        elif slot and not option.reading:
            self._option(*slot, option, value)

    def _option(self, holder: Any, name: str, option: options.Option, value: Any) -> None:
        match option:
            case options.Stored(collection="models"):
                put(holder, name, option, Reference(model_reference(self.session, value), option))
            case options.Stored():
                stored = self.session.stored(kind_in(option.collection), value)
                put(holder, name, option, Reference(stored, option))
            case options.InputStudies():
                self._studies(value)
            case options.InputRecords():
                getattr(holder, name).extend(
                    part for each in several(value) for part in self._records(each)
                )
            case options.InputRankings():
                getattr(holder, name).extend(map(self._ranking, several(value)))
            case options.InputFile() if name.endswith("_table") and not isinstance(
                value, pd.DataFrame
            ):
                getattr(holder, name.replace("_table", "_file")).CopyFrom(self._file(value))
            case _:
                put(holder, name, option, value)

    def _experiments(self, option: options.InputExperiment, slot: Any, value: Any) -> None:
        reading = {} if option.bare else reading_of(self.request)
        send = partial(send_experiment, self.session, reading=reading, checks=self._checks(option))
        if slot is None:  # the message is itself an experiment: a dataset and its options
            sent = send(value)
            setattr(
                self.message,
                "dataset" if hasattr(self.message, "dataset") else "name",
                sent.dataset,
            )
            self.message.options.MergeFrom(sent.options)
        elif not isinstance(option, options.InputExperiments):
            slot.MergeFrom(send(value))
        elif not hasattr(slot, "add"):  # only the datasets' names
            slot.extend(send(each).dataset for each in several(value))
        else:
            named = named_experiments(value, option.alone)

            def send_named(name: str) -> Any:
                with blaming(name):
                    return send(named[name])

            uploaded = self._runner.map("Uploading experiments", send_named, list(named))
            for name, sent in zip(named, uploaded, strict=True):
                slot.add(name=name, experiment=sent)

    def _checks(self, option: options.InputExperiment) -> UploadDatasetRequest:
        """What an upload needs to refuse the wrong species before it stores anything."""
        checks = UploadDatasetRequest(allowed_species=option.species)
        if not option.bare:
            checks.options.species = getattr(self.request, "species", None) or ""
        if checks.allowed_species or checks.options.species:
            checks.options.genes = self.session.stored(GENES, getattr(self.request, "genes", None))
        return checks

    def _studies(self, source: Source) -> None:
        """A study's `file` may name a dataset on the server. One of another species is not sent."""
        from orthocast.usecases.studies import FILE_COLUMNS, read_studies

        table, loaders = read_studies(source)
        genes = None
        if name := self.session.stored(GENES, getattr(self.request, "genes", None)):
            genes = GENES.unpack(self.session.download(self.session.full_name("genes", name)))

        def upload(study: Mapping[Any, Any]) -> tuple[str, str]:
            if self.session.is_name(file := study.get("file", "")):
                others = {name: study.get(name) or None for name in FILE_COLUMNS if name != "file"}
                refuse_reading(file, others)
                return study["id"], file
            with blaming(f"Study {study['id']}"):
                dataset = loaders[study["id"]]()
                check_species(dataset, (), species=study["species"], genes=genes)
                return study["id"], self.session.stored(DATASET, dataset)

        uploaded = self._runner.map("Uploading studies", upload, table.to_dict("records"))
        self.message.studies.CopyFrom(table_of(table))
        self.message.datasets.update(dict(uploaded))

    def _records(self, source: Any) -> Iterator[IndexSource]:
        if isinstance(source, Compendium):
            yield IndexSource(compendium=self.session.stored(kind_in("compendia"), source))
        elif isinstance(source, Mapping):
            for name, experiment in source.items():
                if isinstance(experiment, Effects):
                    yield IndexSource(id=name, effects=self.session.stored(EFFECTS, experiment))
                else:
                    yield IndexSource(id=name, dataset=self.session.stored(DATASET, experiment))
        elif self.session.is_name(source):
            yield from self._stored_records(str(source))
        else:
            from orthocast.formats.records import as_json_lines

            is_frame = isinstance(source, pd.DataFrame)
            yield IndexSource(file=self._file(as_json_lines(source) if is_frame else source))

    def _stored_records(self, name: str) -> list[IndexSource]:
        collection = collection_in(name)
        if collection not in _INDEXED:
            raise InputError("BAD_NAME", f"{name} is not a compendium, a dataset or effects.")
        names = [name]
        if name == f"{self.session.parent}/{collection}":
            names = [artifact["name"] for artifact in list_collection(self.session, collection)]
        return [IndexSource(**{_INDEXED[collection]: each}) for each in names]  # type: ignore[arg-type]

    def _file(self, source: Source) -> Any:
        file = contents_of(source)
        self.files.append(file.content)
        return header_of(file.name, file.content)

    def _ranking(self, source: Source) -> LineageRanking:
        if self.session.is_name(source):
            return LineageRanking(ranking=str(source))
        table = read_table(source, required=_RANKING_COLUMNS)[_RANKING_COLUMNS]
        return LineageRanking(table=table_of(table))
