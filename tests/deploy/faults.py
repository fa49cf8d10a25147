"""What goes wrong during the soak, besides kills. Each fault checks its own outcome."""

import time
from dataclasses import replace

import pytest

from orthocast.errors import CorruptError, LimitError
from orthocast.store.catalog import Catalog
from tests.deploy.work import bucket_of, connect
from tests.overload import stalled_uploads, wide_counts
from tests.servers import ADMIN_KEY, eventually
from tests.store.disks import fill


def upkeep(stack, *arguments, **variables):
    """Runs `orthocast-server ARGUMENTS...` with the services' settings. It must succeed."""
    server = stack.containers[stack.servers[0]]
    command = ["orthocast-server", *map(str, arguments)]
    return stack.run(
        replace(server, command=command, variables=server.variables | variables, mounts={})
    )


def misbehave(stack, stop):
    """A project that keeps more uploads stalled than it may, and sends oversized ones."""
    address, oversized = stack.address("gateway", 50051), wide_counts(7000)
    client = connect(stack, project="greedy", patience=300)
    while not stop.is_set():
        with stalled_uploads(address, ADMIN_KEY, "stalling", 140):
            with pytest.raises(LimitError, match="ORTHOCAST_MEMORY_BYTES"):
                client.upload(oversized)
            stop.wait(10)


def damage_objects(stack, client, dataset):
    """Truncated bytes and a truncated record harm nothing else, and a new upload mends them."""
    store = bucket_of(stack, "orthocast")
    for part in "archive", "name":
        name = client.upload(titled := replace(dataset, title=f"damaged {part}"))
        whole, key = client.download(name), getattr(Catalog(store).get(name), part)
        store.put(key, store.get(key).content[:40])
        with pytest.raises(CorruptError):
            client.download(name)
        assert client.list("datasets")
        assert client.download(client.upload(titled)) == whole


def fill_disk(disk, client, dataset):
    """Writes are refused by name, and deleting and revoking still work."""
    name, key = client.upload(replace(dataset, title="spare")), client.create_key("reader")

    def is_refused():
        fill(disk)
        try:
            client.upload(replace(dataset, title=str(time.time())))
        except LimitError as error:
            return error.reason == "STORE_FULL"

    try:
        eventually(is_refused)
        client.revoke_key(key["name"])
        client.delete(client.get(name)["name"])
    finally:
        (disk / "filler").unlink()
