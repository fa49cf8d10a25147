"""A verb's options as the fields of its message, and back. Uploads are the client's to send."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from importlib import import_module
from typing import Any

from google.protobuf.field_mask_pb2 import FieldMask
from google.protobuf.message import Message

from orthocast.errors import InputError
from orthocast.options import several
from orthocast.usecases.effects import split_names
from orthocast.usecases.genesets import GeneSets, collection_name, read_gene_sets
from orthocast.v1.trainer_pb2 import GeneSet
from orthocast.verbs import Route, options
from orthocast.verbs.request import Field
from orthocast.wire.table import frame_of, table_of


@dataclass(frozen=True)
class Reference:
    """A `Stored` option, by its name on a server. It is not text, so it never passes for a path."""

    name: str
    option: options.Stored


def message_types(route: Route) -> list[type[Message]]:
    named = (message.split(".") for message in route.messages)
    return [getattr(import_module(f"orthocast.v1.{file}_pb2"), name) for file, name in named]


def slot_for(message: Any, field: Field) -> tuple[Any, str] | None:
    """The message and the name of its field that carry an option: its own, or its experiment's."""
    if not (path := _path_to(message.DESCRIPTOR, field.option.wire or field.name)):
        return None
    return reduce(getattr, path[:-1], message), path[-1]


@cache
def _path_to(kind: Any, name: str) -> tuple[str, ...]:
    for path in (), ("experiment", "options"), ("options",):
        fields = kind.fields_by_name
        for step in path:
            fields = fields[step].message_type.fields_by_name if step in fields else {}
        for candidate in name, f"{name}_table":
            if candidate in fields:
                return (*path, candidate)
    return ()


def put(holder: Any, name: str, option: options.Option, value: Any) -> None:
    slot = getattr(holder, name)
    match option:
        case options.Stored():
            setattr(holder, name, value.name)
        case options.NameList():
            _items(slot).extend(split_names(value))
        case options.Assignments():
            slot.update(value)
        case options.InputFile():
            slot.CopyFrom(table_of(option.read(value)))
        case options.InputGeneSets():
            bundled = collection_name(value)
            sets = ({bundled: ()} if bundled else read_gene_sets(value)).items()
            slot.extend(GeneSet(name=name, genes=map(str, genes)) for name, genes in sets)
        case options.OutputFile():
            setattr(holder, name, True)
        case options.Option(many=True):
            slot.extend(several(value))
        case _:
            setattr(holder, name, str(value) if isinstance(slot, str) else value)


def take(holder: Any, name: str, option: options.Option) -> Any:
    slot = getattr(holder, name)
    match option:
        case options.Stored():
            return Reference(slot, option)
        case options.NameList() | options.Option(many=True):
            return list(_items(slot))
        case options.Assignments():
            return dict(slot)
        case options.InputFile():
            return frame_of([slot])
        case options.InputGeneSets():
            return _gene_sets(slot)
        case options.OutputFile():
            return option.placeholder(name)
    return slot


def is_set(holder: Any, name: str) -> bool:
    has_presence = holder.DESCRIPTOR.fields_by_name[name].has_presence
    return bool(holder.HasField(name) if has_presence else getattr(holder, name))


def by_name(messages: Iterable[Any], what: str) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for message in messages:
        if named.setdefault(message.name, message) != message:
            raise InputError("REPEATED_NAME", f"Two {what} are named {message.name[:80]!r}.")
    return named


def _items(slot: Any) -> Any:
    return slot.paths if isinstance(slot, FieldMask) else slot


def _gene_sets(sets: Sequence[GeneSet]) -> GeneSets:
    if len(sets) == 1 and not sets[0].genes and (bundled := collection_name(sets[0].name)):
        return bundled
    return {name: list(each.genes) for name, each in by_name(sets, "gene sets").items()}
