"""The entry point, which tunes the process before anything else is imported."""

import os

from orthocast.tuning import tune_process


def main() -> None:
    tune_process()
    # gRPC's own notes are not JSON, and come for each failed handshake.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from orthocast_services.command import run

    run()
