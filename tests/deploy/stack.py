"""Containers, run as local processes. Only their addresses and paths are changed."""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tests.prerequisites import program
from tests.servers import Server, eventually, free_port

_ADDRESS = re.compile(r"([\w.-]+):(\d{4,5})\b")
_OURS = ("orthocast-server", "python")
# Both sides must run the same code and, for the last bits of a result, the same BLAS kernels.
_INHERITED = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("OPENBLAS_", "PYTHONPATH"))
}


@dataclass(frozen=True)
class Container:
    name: str  # also a host name
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    mounts: dict[str, dict[str, str]] = field(default_factory=dict)  # folder → file → its text
    aliases: tuple[str, ...] = ()  # its other host names


class Stack:
    def __init__(self, folder, containers):
        self.folder, self.running = folder, {}
        self.containers = {container.name: container for container in containers}
        self._hosts = {host: c.name for c in containers for host in (c.name, *c.aliases)}
        self._ports = defaultdict(free_port)
        self._starts = defaultdict(int)

    def __enter__(self):
        try:
            for name in self.containers:
                self.start(name)
            for name in self.servers:
                assert self.running[name].ready
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for running in self.running.values():
            running.kill()

    @property
    def servers(self):
        commands = {name: container.command for name, container in self.containers.items()}
        return [n for n, c in commands.items() if c[0] == "orthocast-server" and "init" not in c]

    def address(self, host, port):
        """Where host:port is here. An unknown host is an error, so nothing leaves loopback."""
        return f"127.0.0.1:{self._ports[self._hosts[host], int(port)]}"

    def path(self, inside):
        return self.folder / inside.lstrip("/")

    def localised(self, container, text):
        """A path outside the container's mounts is left as it is, to fail."""

        def address(found):
            is_own = found[1] in ("0.0.0.0", "127.0.0.1")
            return self.address(container.name if is_own else found[1], found[2])

        if text.startswith("--port="):
            return f"--port={free_port()}"
        mounts = "|".join(map(re.escape, container.mounts)) or "(?!)"
        text = _ADDRESS.sub(address, text)
        return re.sub(rf"(?<![\w/])({mounts})\b", lambda found: str(self.path(found[0])), text)

    def mount(self, container):
        for folder, files in container.mounts.items():
            self.path(folder).mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                if not (path := self.path(folder) / name).exists():
                    path.parent.mkdir(exist_ok=True)
                    path.write_text(self.localised(container, text))

    def run(self, container):
        """Run a container that ends by itself, and return its output."""
        self._hosts.setdefault(container.name, container.name)
        outcome = subprocess.run(**self._launch(container), capture_output=True, timeout=300)
        assert outcome.returncode == 0, outcome.stderr.decode()
        return outcome.stdout.decode()

    def start(self, name):
        self._starts[name] += 1
        log_file = self.folder / f"{name}.{self._starts[name]}.log"
        with log_file.open("w") as log:
            process = subprocess.Popen(
                **self._launch(self.containers[name]), stdout=log, stderr=log
            )
        self.running[name] = Server(log_file, process)

    def _launch(self, container):
        self.mount(container)
        name, *arguments = container.command
        path = Path(sys.executable).with_name(name) if name in _OURS else program(name)
        variables = {key: self.localised(container, v) for key, v in container.variables.items()}
        return {
            "args": [path, *(self.localised(container, argument) for argument in arguments)],
            "env": _INHERITED | {"PATH": os.defpath, "HOME": str(self.folder)} | variables,
            "cwd": self.folder,
        }


def lose_volume(stack, minio, server):
    """Both start again, on an empty volume. Returns once the server has looked at that."""
    for name in minio, server:
        stack.running[name].kill()
    shutil.rmtree(stack.path("/data"))
    for name in minio, server:
        stack.start(name)
    log = stack.running[server].log
    eventually(lambda: log(event="ready") or "no store" in str(log()))
    assert not log(event="ready")
