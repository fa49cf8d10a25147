"""A multipart form, read as it arrives, and its fields as a verb's options."""

import io
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from difflib import get_close_matches
from typing import Any, cast
from urllib.parse import unquote_plus

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats.sources import Upload, is_uri, uploads_in
from orthocast.usecases.genesets import collection_name
from orthocast.verbs import options
from orthocast.verbs.request import Field, Request, fields_of
from orthocast.wire.channel import MESSAGE_BYTES
from orthocast_services.runtime.call import Call

Form = dict[str, list[str | Upload]]

FILE = "file"  # stands for a verb's main input, whatever that is called
FORM_TYPES = ("multipart/form-data", "application/x-www-form-urlencoded")
_FLAGS = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False}
_INPUTS = options.InputExperiment, options.InputStudies, options.InputRecords
_FRAMING_BYTES = 2**20  # for the boundaries and the options, besides the files


def read_form(call: Call, headers: Mapping[str, str]) -> Form:
    """One that is too large is refused before it is read, or as soon as that shows."""
    media_type, parameters = parse_options_header(headers.get("content-type", FORM_TYPES[1]))
    if media_type.decode("latin-1") not in FORM_TYPES:
        raise InputError("BAD_FORM", "Send the options and files as multipart/form-data.")
    declared = int(headers.get("content-length", 0))
    limits.UPLOAD_BYTES.check(declared - _FRAMING_BYTES)
    call.ticket.expect(declared)
    form: Form = defaultdict(list)
    is_escaped = media_type.decode() == FORM_TYPES[1]

    def add(name: bytes | None, value: str | Upload) -> None:
        values = form[_text(name, is_escaped).replace("-", "_")]
        values.append(value)
        limits.SAMPLES.check(max(len(values), len(form)))

    def add_file(file: Any) -> None:
        content: io.BytesIO = file.file_object
        if file.file_name or file.size:  # a browser sends an empty part for no choice
            add(file.field_name, Upload(_text(file.file_name), content.getvalue()))

    size, ends = 0, []
    try:
        parser = FormParser(
            media_type.decode(),
            lambda field: add(field.field_name, _text(field.value, is_escaped)),
            add_file,
            lambda: ends.append(True),
            boundary=parameters.get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": 2**62},  # nothing goes to a disk
        )
        with call.ticket.idle(), ExitStack() as cleanup:
            # The callbacks form a cycle, which would hold every file until a collection.
            cleanup.callback(cast(Any, parser.parser).callbacks.clear)
            for chunk in call.envelope.more:
                size += len(chunk)
                limits.UPLOAD_BYTES.check(size - _FRAMING_BYTES)
                call.hold(len(chunk))
                parser.write(chunk)
            parser.finalize()
    except FormParserError as error:
        raise InputError("BAD_FORM", f"The form is not well formed: {error}") from error
    if not ends:
        raise InputError("BAD_FORM", "The form ends before its closing boundary.")
    return form


def main_input(request: type[Request]) -> Field | None:
    inputs = (field for field in fields_of(request) if isinstance(field.option, _INPUTS))
    return next((field for field in inputs if field.option.argument), None)


def offered_fields(request: type[Request]) -> list[Field]:
    """A server has its own threads, and the caller's own drawing is no option of its."""
    return [
        field
        for field in fields_of(request)
        if not isinstance(field.option, options.Threads) and not getattr(field.option, "draw", None)
    ]


def options_in(form: Form, request: type[Request]) -> dict[str, Any]:
    fields = {field.name: field for field in offered_fields(request)}
    if main := main_input(request):
        form[main.name] += form.pop(FILE, [])
    if unknown := sorted(form.keys() - fields.keys()):
        near = get_close_matches(unknown[0], [*fields, FILE], 1)
        advice = f"did you mean `{near[0]}`?" if near else f"the options are {', '.join(fields)}."
        raise InputError("BAD_OPTION", f"There is no option {unknown[0][:80]!r}; {advice}")
    given = {name: [value for value in values if value != ""] for name, values in form.items()}
    for field in fields.values():
        if field.is_required and not given.get(field.name):
            name = FILE if field is main else field.name
            raise InputError("BAD_OPTION", f"The form needs `{name}`.")
    return {name: _value(fields[name], values) for name, values in given.items() if values}


def texts_of(name: str, values: list[str | Upload]) -> list[str]:
    texts = [value for value in values if isinstance(value, str)]
    if len(texts) < len(values) or sum(map(len, texts)) > MESSAGE_BYTES:
        raise InputError("BAD_OPTION", f"`{name}` is a short text, not a file.")
    return texts


def _value(field: Field, values: list[str | Upload]) -> Any:
    """Text is never a path: it is a value, or the name of something that the server holds."""
    option = field.option
    if not field.is_repeated and len(values) > 1:
        raise InputError("BAD_OPTION", f"`{field.name}` is given more than once.")
    if field.takes_files:
        for text in (value for value in values if isinstance(value, str)):
            _check_text_for_file(field, text)
        is_several = isinstance(option, options.InputExperiments)
        if len(values) > 1 and isinstance(option, options.InputExperiment) and not is_several:
            return _files_of_one(values)
        return values if field.is_repeated else values[0]
    texts = texts_of(field.name, values)
    if isinstance(option, options.OutputFile):
        return option.placeholder(field.name) if _scalar(field.name, bool, texts[0]) else None
    if isinstance(option, options.NameList) and len(texts) > 1:
        return texts  # each is one name, even with a comma in it
    return field.joined(texts) if field.is_repeated else _scalar(field.name, field.scalar, texts[0])


def _check_text_for_file(field: Field, text: str) -> None:
    match field.option:
        case options.InputGeneSets() if collection_name(text):
            return
        case options.InputFile(reading=True) if is_uri(text):
            return
        case options.InputFile() | options.InputGeneSets() | options.InputStudies():
            raise InputError(
                "BAD_OPTION", f"`{field.name}` is a file; with curl, put @ before its path."
            )


def _files_of_one(values: list[str | Upload]) -> Sequence[str | Upload]:
    if any(isinstance(value, str) and not is_uri(value) for value in values):
        raise InputError("BAD_OPTION", "An experiment is one stored name, or else files.")
    uploads = [value for value in values if isinstance(value, Upload)]
    if repeated := [name for name, n in Counter(each.name for each in uploads).items() if n > 1]:
        raise InputError(
            "SAME_FILE_NAME",
            f"Several files are called {repeated[0][:80]!r}; send each under its path, as with "
            "curl's file=@KO1/quant.sf;filename=KO1/quant.sf.",
        )
    return uploads_in(uploads) if len(uploads) == len(values) else values


def _scalar(name: str, kind: type, text: str) -> Any:
    try:
        return _FLAGS[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = "true or false" if kind is bool else "a number"
        raise InputError("BAD_OPTION", f"`{name}` is {wanted}, not {text[:80]!r}.") from None


def _text(raw: bytes | None, is_escaped: bool = False) -> str:
    text = (raw or b"").decode(errors="replace")
    return unquote_plus(text) if is_escaped else text
