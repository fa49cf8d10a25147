"""The `orthocast-server` command."""

import argparse
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from orthocast.errors import OrthocastError
from orthocast.version import VERSION
from orthocast_services.runtime.compiling import ensure_kernel_cache
from orthocast_services.runtime.server import serving
from orthocast_services.runtime.settings import read_settings
from orthocast_services.runtime.telemetry import json_logger, log_warnings
from orthocast_services.services import SERVICES, load_services
from orthocast_services.upkeep.commands import COMMANDS, run_command


def run() -> None:
    if sys.argv[1:2] and sys.argv[1] in COMMANDS:
        sys.exit(run_command(sys.argv[1:]))
    parser = argparse.ArgumentParser(
        prog="orthocast-server",
        description="Serve Orthocast over gRPC. Settings are ORTHOCAST_* variables, such as "
        "ORTHOCAST_LISTEN (host:port) and ORTHOCAST_STORE (a folder or s3://bucket).",
        epilog=f"To look after the store: orthocast-server {'|'.join(COMMANDS)} --help.",
    )
    parser.add_argument(
        "services", nargs="*", metavar="SERVICE", help=f"{', '.join(SERVICES)}; all by default"
    )
    parser.add_argument("--version", action="version", version=VERSION)
    parser.add_argument("--page", type=int, metavar="PORT", help="what `orthocast page` runs")
    arguments = parser.parse_args()
    names, is_for_page = arguments.services or SERVICES, arguments.page is not None

    # Whoever wants the page reads the terminal, where a line for each call would bury its address.
    log = json_logger(sys.stderr, logging.ERROR if is_for_page else logging.NOTSET)
    log_warnings(log)
    ensure_kernel_cache()
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, signal.default_int_handler)
    if is_for_page:
        sys.exit(_serve_page(arguments.page, names, log))
    try:
        with suppress(KeyboardInterrupt), serving(read_settings(), load_services(names), log):
            gc.freeze()  # what is loaded by now stays, so no call need wait while it is searched
            threading.Event().wait()
    except (OrthocastError, OSError) as error:
        log.error("cannot start", cause=str(error))
        sys.exit(1)


def _serve_page(port: int, names: Iterable[str], log: Any) -> str | None:
    """Until it is interrupted. Gives the cause if it cannot start."""
    os.environ["ORTHOCAST_HTTP_LISTEN"] = f"127.0.0.1:{port}"
    os.environ["ORTHOCAST_LISTEN"] = os.environ["ORTHOCAST_METRICS_LISTEN"] = "127.0.0.1:0"
    try:
        settings = read_settings()
        with suppress(KeyboardInterrupt), serving(settings, load_services(names), log) as addresses:
            scheme = "https" if settings.tls_cert else "http"
            print(f"Open {scheme}://{addresses.http}/ in a browser on this computer.")
            print(f"Results are kept in {settings.store}. Press Ctrl+C to stop.", flush=True)
            threading.Event().wait()
    except (OrthocastError, OSError) as error:
        return f"error: {error}".replace("ORTHOCAST_HTTP_LISTEN", "--port")
    return None
