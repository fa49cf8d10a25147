"""The verbs as methods. What a method's proto says it returns decides how it is answered."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import pandas as pd
from google.longrunning.operations_pb2 import Operation

from orthocast.runner import Runner
from orthocast.store.catalog import Entry
from orthocast.usecases.models import STARTER
from orthocast.v1.applicability_pb2 import Applicability
from orthocast.v1.prediction_pb2 import PredictResponse
from orthocast.v1.table_pb2 import Table
from orthocast.verbs import VERBS, verb_named
from orthocast.verbs.options import InputRecords
from orthocast.verbs.request import fields_of
from orthocast.verbs.result import Result
from orthocast.verbs.verb import Verb
from orthocast.wire.channel import method_taking
from orthocast.wire.collections import kind_in
from orthocast.wire.requests import Reference, message_types
from orthocast.wire.results import file_parts
from orthocast.wire.table import parts_of
from orthocast_services.context import CallContext, ProjectContext
from orthocast_services.requests import SentStudies, request_of
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.lanes import Work
from orthocast_services.runtime.names import parse
from orthocast_services.runtime.service import Service
from orthocast_services.runtime.workspace import Workspace

_OUTSIDE_LANES = "fetch", "predict_many"  # one only waits, and one takes a lane for each part


def with_verbs(name: str, service: Service) -> Service:
    """`service`, with a handler for each method of the verbs that are routed to it."""
    handlers, jobs = dict(service.handlers), dict(service.jobs)
    for verb in (verb_named(verb) for verb, route in VERBS.items() if route.service == name):
        for message in message_types(verb.route):
            method = method_taking(message)
            response = method.output_type.name
            if response == "Operation":
                handlers[message], jobs[message] = partial(_start, verb), partial(_work, verb)
            else:
                stays = verb.name in _OUTSIDE_LANES or method.client_streaming
                work = partial(_answer, verb.name, response)
                handlers[message] = partial(_handle, work, portable=service.portable and not stays)
    return replace(service, handlers=handlers, jobs=jobs)


def result_for(verb: str, call: Call, message: Any, **given: Any) -> Result[Any]:
    """For a handler whose message is not the verb's own. `given` options are not read from it."""
    found = verb_named(verb)
    return found.function(request_of(found.request, message, call, **given), CallContext(call))


def _handle(work: Work, call: Call, message: Any, *, portable: bool) -> Any:
    return call.in_any_lane(work) if portable else work(call)


def _answer(name: str, response: str, call: Call) -> Any:
    verb, context = verb_named(name), CallContext(call)
    result = verb.function(request_of(verb.request, call.request, call), context)
    return _RESPONSES[response](result, context)


def _start(verb: Verb, call: Call, message: Any) -> Operation:
    """What can be refused at once is, and not when the operation's turn comes."""
    records = [
        field.name for field in fields_of(verb.request) if type(field.option) is InputRecords
    ]
    request = request_of(verb.request, message, call, **dict.fromkeys(records, ()))
    for _, value in request.given():
        if isinstance(value, Reference) and not value.option.tool:
            call.source(kind_in(value.option.collection), value.name)
        elif isinstance(value, Reference) and value.option.collection != "models":
            call.name(value.option.collection, value.name)
        elif isinstance(value, SentStudies):
            CallContext(call).studies(replace(value, datasets={}))
    if not records:
        return call.start_operation()
    from orthocast_services.index_sources import accept_sources

    return call.start_operation(accept_sources(call, getattr(message, *records)))


def _work(verb: Verb, workspace: Workspace, message: Any, runner: Runner) -> Entry:
    context = ProjectContext(workspace, lambda: runner)
    verb.function(request_of(verb.request, message, workspace), context)
    return context.staged


def _applicability(document: Mapping[str, Any]) -> Applicability:
    known = Applicability.DESCRIPTOR.fields_by_name
    facts = {name: value for name, value in document.items() if name in known}
    return Applicability(**facts, document_json=json.dumps(document))


def _verdict(result: Result[dict[str, Any]], context: CallContext) -> Applicability:
    return _applicability(result.value)


def _tables(result: Result[pd.DataFrame], context: CallContext) -> Iterator[Table]:
    return chain(parts_of(result.value), file_parts(result.files))


def _prediction(result: Result[pd.DataFrame], context: CallContext) -> Iterator[PredictResponse]:
    made: list[PredictResponse] = []

    def new_table() -> Table:
        made.append(PredictResponse())
        return made[-1].table

    # An equal prediction may first have come from a copy of this model, so the artifact's tools
    # serve only a retry, which consults none.
    call, kept = context.call, context.kept
    is_starter = call.request.model in ("", STARTER)
    tools = () if is_starter else (*call.tools, *(kept.tools if kept else ()))
    responses = (made.pop() for _ in parts_of(result.value, new_table))
    first = next(responses)
    first.MergeFrom(
        PredictResponse(
            applicability=_applicability(result.value.attrs["applicability"]),
            model=next((name for name in tools if parse(name).collection == "models"), STARTER),
            prediction=kept,
        )
    )
    files = (PredictResponse(table=part) for part in file_parts(result.files))
    return chain([first], responses, files)


_RESPONSES: dict[str, Callable[[Result[Any], CallContext], Any]] = {
    "Table": _tables,
    "Artifact": lambda result, context: context.kept,
    "Applicability": _verdict,
    "PredictResponse": _prediction,
}
