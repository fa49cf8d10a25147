"""The collection in which a project keeps each kind of artifact."""

from importlib import import_module
from typing import Any

from orthocast.artifacts.archive import Kind
from orthocast.errors import InputError

# Collection → the name of its kind, and the use case that declares it. Imported on first use.
COLLECTIONS = {
    "datasets": ("dataset", "effects"),
    "effects": ("effects", "effects"),
    "genes": ("genes", "genes"),
    "predictions": ("prediction", "predict"),
    "compendia": ("compendium", "compendium"),
    "models": ("model", "models"),
    "evaluations": ("evaluation", "evaluate"),
    "indexes": ("index", "matching"),
    "records": ("records", "matching.stored"),
    "suggestions": ("suggestions", "matching.stored"),
    "atlases": ("atlas", "atlas"),
    "rankings": ("ranking", "lineage"),
}
_BY_KIND = {kind: collection for collection, (kind, _) in COLLECTIONS.items()}


def collection_of(kind: str) -> str:
    if kind not in _BY_KIND:
        raise InputError("WRONG_ARTIFACT", f"A server stores no {kind}.")
    return _BY_KIND[kind]


def checked(collection: str) -> str:
    if collection not in COLLECTIONS:
        raise InputError(
            "NO_SUCH_COLLECTION",
            f"{collection!r} is not a collection of artifacts; use {', '.join(COLLECTIONS)}.",
        )
    return collection


def kind_in(collection: str) -> Kind[Any]:
    name, home = COLLECTIONS[checked(collection)]
    kind: Kind[Any] = getattr(import_module(f"orthocast.usecases.{home}"), name.upper())
    return kind
