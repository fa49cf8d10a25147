"""32 clients of mixed work on the compose file's services, amid kills and other faults.

`python -m tests.deploy.soak [SECONDS]` runs it for ten minutes, or that long. The test suite runs
it for 30 seconds, which is too short to judge growth.

Clients in two projects upload, delete, train, predict, explain, assess, match and rank simulated
data, while each service and then MinIO gets SIGKILL and starts again. Meanwhile a third project
stalls uploads and sends oversized ones, stored objects are damaged and repaired, the disk fills for
a time, and a backup is taken. Clients wait up to five minutes for a server, and the servers' caches
are cut to 16 MiB, so that they hide no leak. The soak fails if:

- a client sees an error other than the full disk's, or a result that is not exactly the local one;
- an acknowledged upload is missing or damaged at the end, a deleted one is back, or `check` finds
  damage;
- the backup, restored to an empty store, lacks an upload acknowledged before it began;
- a server's memory passes its budget of 1.5 GiB, or grows by 64 MiB between the second and last
  quarters of its longest life.
"""

import random
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import median

import psutil

import orthocast
from orthocast.errors import LimitError, NotFoundError
from orthocast.store.catalog import Catalog
from orthocast.store.folder import FolderStore
from orthocast.usecases.effects import DATASET, open_dataset
from tests.deploy import compose, faults
from tests.deploy.stack import Stack
from tests.deploy.work import Work, connect
from tests.overload import MIB, peak_bytes
from tests.simulated import write_studies
from tests.store.disks import small_disk

CLIENTS = 32
PROJECTS = 2  # their indexes fit in the cache together
BUDGET = 1536 * MIB
# A full cache would hide a leak, and one that is filling would look like one.
SETTINGS = {"ORTHOCAST_CACHE_BYTES": str(16 * MIB), "ORTHOCAST_LEASE_SECONDS": "5"}
SETTINGS |= {"ORTHOCAST_MEMORY_BYTES": str(BUDGET)}
ALLOWED_GROWTH = 64 * MIB


class Caller:
    """One client. However its servers fare, the only error that it may see is a full disk."""

    def __init__(self, stack, work, number):
        self.client = connect(stack, project=f"lab{number % PROJECTS}", patience=300)
        self.work, self.name = work, f"client{number}"
        self.random, self.dataset = random.Random(number), open_dataset(work.experiment)
        self.jobs = ["train"] if number == 0 else [*work.verbs, "upload", "upload", "delete"]
        self.kept, self.done = {}, Counter()  # the names of its uploads → their titles

    def run(self, stop):
        for number in count():
            job = self.random.choice(self.jobs) if number else "upload"
            while not self.finishes(job, number):
                time.sleep(1)
            self.done[job] += 1
            if number and stop.is_set():
                return

    def finishes(self, job, number):
        try:
            if job == "upload":
                self.upload(number)
            elif job == "delete":
                self.delete()
            elif job == "train":
                self.work.train(self.client)
            else:
                self.work.ask(self.client, job)
        except LimitError as error:
            if error.reason != "STORE_FULL" or job == "delete":
                raise
            return False
        return True

    def upload(self, job):
        title = f"{self.name} {job}"
        name = self.client.labelled(uploader=self.name).upload(replace(self.dataset, title=title))
        self.kept[name] = title
        self.client.effects(name)  # new to every cache

    def delete(self):
        if self.kept:
            name = self.client.get(self.kept.popitem()[0])["name"]
            with suppress(NotFoundError):  # the retry of a delete whose answer was lost
                self.client.delete(name, force=True)

    def check_store(self):
        """Exactly what was acknowledged and not deleted is there, and it is whole."""
        listed = self.client.list("datasets", labels={"uploader": self.name})
        names = [each["name"] for each in listed]
        assert {n: DATASET.unpack(self.client.download(n)).title for n in names} == self.kept


def harm_store(stack, disk, callers):
    """Ends with a backup. Returns the uploads that were acknowledged before it began."""
    client, dataset = connect(stack, project="lab0", patience=300), callers[0].dataset
    faults.damage_objects(stack, client, dataset)
    faults.fill_disk(disk, client, dataset)
    acknowledged = {name for caller in callers for name in caller.kept.copy()}
    faults.upkeep(stack, "backup", stack.folder / "backups")
    return acknowledged


def check_backup(stack, callers, acknowledged):
    """What was acknowledged before the backup, and never deleted, is whole in a new store."""
    restored = stack.folder / "restored"
    faults.upkeep(stack, "restore", stack.folder / "backups", ORTHOCAST_STORE=str(restored))
    catalog = Catalog(FolderStore(restored))
    kept = {name: title for caller in callers for name, title in caller.kept.items()}
    due = {name: kept[name] for name in acknowledged & kept.keys()}
    assert due
    assert {name: DATASET.unpack(catalog.read(catalog.get(name))).title for name in due} == due


def kill_in_turn(stack, seconds, failed, harming):
    """Returns each server's resident memory, once a second, in each of its lives."""
    victims, memory = [*stack.servers, "minio"], defaultdict(list)
    for victim in [*victims, None]:
        end = time.monotonic() + seconds / (len(victims) + 1)
        # A backup fails without its store, so MinIO is spared until that is taken.
        while (time.monotonic() < end or (victim == "minio" and harming())) and not failed():
            time.sleep(1)
            for name in stack.servers:
                process = stack.running[name].process
                assert process.poll() is None, f"{name} died by itself"
                assert peak_bytes(process.pid) < BUDGET, f"{name} passed its budget"
                if stack.running[name].log(event="ready"):
                    memory[name, process.pid].append(psutil.Process(process.pid).memory_info().rss)
        if victim:
            stack.running[victim].kill()
            stack.start(victim)
    return memory


def growth(memory):
    """For each server's longest life: the typical memory of its second and last quarters."""
    figures = {}
    for (name, _), samples in sorted(memory.items(), key=lambda item: len(item[1])):
        if quarter := len(samples) // 4:
            figures[name] = median(samples[quarter : 2 * quarter]), median(samples[-quarter:])
    return figures


def containers_on(disk):
    found = compose.containers()
    del found["prometheus"]
    command = [str(disk / "data") if word == "/data" else word for word in found["minio"].command]
    found["minio"] = replace(found["minio"], command=command)
    return [replace(each, variables=each.variables | SETTINGS) for each in found.values()]


def soak(folder, work, seconds):
    """Returns the jobs done, by kind, and each server's early and late memory."""
    stop = threading.Event()
    with (
        small_disk(folder / "disk", 400 + 2 * int(seconds)) as disk,
        Stack(folder, containers_on(disk)) as stack,
        ThreadPoolExecutor(CLIENTS + 2) as pool,
    ):
        callers = [Caller(stack, work, number) for number in range(CLIENTS)]
        runs = [pool.submit(caller.run, stop) for caller in callers]
        runs.append(pool.submit(faults.misbehave, stack, stop))
        harm = pool.submit(harm_store, stack, disk, callers)
        try:
            memory = kill_in_turn(
                stack, seconds, lambda: any(run.done() for run in runs), harm.running
            )
        finally:
            stop.set()
        for run in runs:
            run.result()
        list(pool.map(Caller.check_store, callers))
        check_backup(stack, callers, harm.result())
        faults.upkeep(stack, "check")
        assert not any('"fault"' in log.read_text() for log in folder.glob("*.log"))
    return sum((caller.done for caller in callers), Counter()), growth(memory)


def main(seconds=600):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compendium = orthocast.build_compendium(write_studies(folder)[0])
        jobs, memory = soak(folder, Work(compendium, orthocast.train(compendium)), float(seconds))
    print(f"{jobs.total():,} jobs, none wrong, lost or failed: {dict(jobs)}")
    for name, (early, late) in memory.items():
        print(f"{name:14} {early / MIB:4.0f} MiB → {late / MIB:4.0f} MiB")
    assert all(late - early < ALLOWED_GROWTH for early, late in memory.values()), "memory grew"


if __name__ == "__main__":
    main(*sys.argv[1:])
