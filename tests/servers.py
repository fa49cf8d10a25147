"""Real servers on loopback: Orthocast in this process or its own, and MinIO."""

import atexit
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import urllib3

from orthocast.client import Client
from orthocast.store.s3 import S3Store
from orthocast_services.runtime.server import serving
from orthocast_services.runtime.settings import Settings
from orthocast_services.runtime.telemetry import json_logger
from orthocast_services.services import SERVICES, load_services
from tests.prerequisites import program

ADMIN_KEY = secrets.token_hex(32)
SERVER = Path(sys.executable).with_name("orthocast-server")


def eventually(check, seconds=120):
    """The first true result of `check`."""
    end = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < end, "timed out"
        time.sleep(0.05)
    return result


def free_port():
    """It stays bound without listening: a server can take it, but the kernel gives it to nobody."""
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def http_get(url):
    """The response, or None if nothing answers."""
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", url, retries=False, timeout=10)


@dataclass
class Server:
    log_file: Path
    process: subprocess.Popen | None = None

    def log(self, **fields):
        """The log's lines that have these fields."""
        lines = map(json.loads, self.log_file.read_text().split("\n")[:-1])
        return [line for line in lines if fields.items() <= line.items()]

    @property
    def ready(self):
        def line():
            alive = self.process is None or self.process.poll() is None
            lines = self.log(event="ready")
            assert lines or alive, self.log_file.read_text()
            return lines

        return eventually(line)[0]

    @property
    def address(self):
        return self.ready["listen"]

    def probe(self, path):
        return http_get(f"http://{self.ready['metrics_listen']}{path}")

    def client(self, **options):
        """An admin's client, in a project of its own unless one is given."""
        defaults = {"project": f"p{secrets.token_hex(6)}", "api_key": ADMIN_KEY}
        return Client(self.address, **defaults | options)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Http:
    """A plain HTTP client. A path that is not the server's own is under `parent`."""

    def __init__(self, server, parent, key):
        self.url, self.parent, self._key = f"http://{server.ready['http_listen']}", parent, key

    def request(self, method, path, headers=(), **options):
        if not path.startswith(("/v1/", "/openapi")):
            path = f"/v1/{self.parent}{path}"
        headers = {"authorization": f"Bearer {self._key}".strip(), **dict(headers)}
        return urllib3.request(
            method, self.url + path, headers=headers, retries=False, timeout=600, **options
        )

    def post(self, path, accept="*/*", **fields):
        """As a form, in which a Path is a file and a list is a repeated field."""
        parts = [
            (name, (each.name, each.read_bytes()) if isinstance(each, Path) else str(each))
            for name, value in fields.items()
            for each in (value if isinstance(value, list) else [value])
        ]
        return self.request("POST", path, {"accept": accept}, fields=parts)


@contextmanager
def server_in_process(folder, services=None, unchecked=None, **settings):
    """`services` is what `load_services` gives, by default all; `unchecked` is more settings."""
    log_file = folder / f"{secrets.token_hex(4)}.log"
    settings = Settings(**{"listen": "127.0.0.1:0", "store": str(folder / "store")} | settings)
    settings = settings.model_copy(update=unchecked)
    with (
        log_file.open("w") as stream,
        serving(settings, services or load_services(SERVICES), json_logger(stream)),
    ):
        yield Server(log_file)


@contextmanager
def server_process(folder, *services, **settings):
    """Runs `orthocast-server SERVICES...`. It is ready once its address is known."""
    settings = {"listen": "127.0.0.1:0", "store": folder / "store"} | settings
    variables = {f"ORTHOCAST_{name.upper()}": str(value) for name, value in settings.items()}
    log_file = folder / f"{secrets.token_hex(4)}.log"
    with log_file.open("w") as stream:
        process = subprocess.Popen(
            [SERVER, *services], env=os.environ | variables, stdout=stream, stderr=stream
        )
    server = Server(log_file, process)
    try:
        yield server
    finally:
        server.kill()


class Minio:
    """Can be killed, and started again on the same port and files."""

    def __init__(self, folder):
        self.folder, self.address = folder, f"127.0.0.1:{free_port()}"
        self._password = secrets.token_hex(16)

    def start(self):
        variables = {
            "MINIO_ROOT_USER": "orthocast",
            "MINIO_ROOT_PASSWORD": self._password,
            **dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off"),
        }
        command = [program("minio"), "server", self.folder / "data", "--address", self.address]
        self._process = subprocess.Popen(
            [*command, "--certs-dir", self.folder / "certs", "--quiet"],
            env=os.environ | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        url = f"http://{self.address}/minio/health/cluster"
        eventually(lambda: (response := http_get(url)) and response.status == 200)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def store(self, bucket):
        return S3Store(bucket, f"http://{self.address}", "orthocast", self._password)

    def settings(self, bucket):
        return {
            "store": f"s3://{bucket}",
            "s3_endpoint": f"http://{self.address}",
            "s3_access_key": "orthocast",
            "s3_secret_key": self._password,
        }
