"""The services that a process can run. Each is a module's `SERVICE`, and the verbs routed to it."""

from collections.abc import Iterable
from importlib import import_module

from orthocast.errors import InputError
from orthocast_services.runtime.service import Service
from orthocast_services.verbs import with_verbs

SERVICES = (
    "ingestion",
    "effects",
    "trainer",
    "prediction",
    "applicability",
    "matching",
    "lineage",
)
ALWAYS = ("artifacts", "aliases", "operations", "keys", "projects", "reflection")


def load_services(names: Iterable[str] = SERVICES) -> dict[str, Service]:
    """The named services, and those of every process. Only their modules are imported."""
    modules = {name: name for name in names}
    if unknown := modules.keys() - SERVICES:
        raise InputError(
            "NO_SUCH_SERVICE", f"There is no service {min(unknown)!r}; use {', '.join(SERVICES)}."
        )
    modules |= {name: f"resources.{name}" for name in ALWAYS}
    return {
        name: with_verbs(name, import_module(f"orthocast_services.{module}").SERVICE)
        for name, module in modules.items()
    }
