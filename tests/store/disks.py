"""A disk that can really be filled: a small tmpfs, mounted where only this test sees it."""

import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.prerequisites import program, require


@contextmanager
def small_disk(folder, mebibytes):
    """Its path, for any process of this user, through the child whose namespace has the mount."""
    folder.mkdir(exist_ok=True)
    script = f'mount -t tmpfs -o size={mebibytes}m tmpfs "$0" && echo mounted && exec cat'
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        require(holder.stdout.readline(), "user namespaces, to mount a small disk")
        yield Path(f"/proc/{holder.pid}/root{folder}")


def fill(disk):
    """Take all the room that is left, as another program might."""
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as stream:
        while True:
            stream.write(bytes(2**16))
