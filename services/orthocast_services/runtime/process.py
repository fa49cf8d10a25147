"""The parts that all calls and operations of one server process share."""

from collections.abc import Mapping
from typing import Any

from orthocast.cluster.settings import chosen_cluster
from orthocast.runner import Progress, Runner
from orthocast.store.catalog import Catalog
from orthocast.wire.channel import Channel
from orthocast_services.runtime.cache import Cache
from orthocast_services.runtime.capacity import Capacity
from orthocast_services.runtime.credentials import Authenticator
from orthocast_services.runtime.lanes import Lanes
from orthocast_services.runtime.memory import CHILD_BYTES, LEAST_WORKING_BYTES, RESIDENT_BYTES
from orthocast_services.runtime.queue import Queue
from orthocast_services.runtime.service import Service
from orthocast_services.runtime.settings import Settings
from orthocast_services.runtime.telemetry import Metrics
from orthocast_services.runtime.turns import Turns
from orthocast_services.runtime.watchdog import Watchdog


class Process:
    def __init__(self, settings: Settings, services: Mapping[str, Service], log: Any) -> None:
        self.settings, self.services, self.log = settings, services, log
        chosen_cluster()  # an unsafe setting is refused now, not at the first operation
        self.store = settings.open_store()
        self.catalog = Catalog(self.store)
        self.queue = Queue(self.store, settings.max_queued_operations)
        self.authenticator = Authenticator(settings, self.store)
        cache_bytes = min(settings.cache_bytes, settings.memory_bytes // 8)
        self.cache = Cache(cache_bytes)
        self.lanes = Lanes(settings, services, log)
        set_aside = cache_bytes + RESIDENT_BYTES + CHILD_BYTES * self.lanes.most_children
        for_work = max(settings.memory_bytes - set_aside, LEAST_WORKING_BYTES)
        self.memory = Capacity("MEMORY_BYTES", for_work, "bytes of memory", share=3 / 4)
        self.calls = Capacity(
            "MAX_CONCURRENT_CALLS", settings.max_concurrent_calls, "calls at a time", share=1 / 2
        )
        self.buffers = Capacity(  # the setting is what one project may hold
            "MAX_BUFFERED_BYTES", 2 * settings.max_buffered_bytes, "bytes of data", share=1 / 2
        )
        self.turns = Turns(settings.max_computing_calls)
        self.watchdog = Watchdog(settings.idle_seconds)
        self.peers = {
            service: Channel(address, settings.tls_toward(address))
            for service, address in settings.peers.items()
        }
        self.metrics = Metrics()
        self.metrics.active_calls.set_function(lambda: self.calls.used)
        self.metrics.reserved_bytes.set_function(lambda: self.memory.used)
        self.metrics.reservable_bytes.set(for_work)
        self.metrics.cache_bytes.set_function(lambda: self.cache.used)

    def runner(self, progress: Progress) -> Runner:
        """Where the shards of every operation run."""
        return Runner(progress=progress)

    def close(self) -> None:
        self.lanes.close()
        self.watchdog.close()
        for channel in self.peers.values():
            channel.close()
