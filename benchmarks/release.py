"""The release that today's code is timed against, taken from git."""

import compileall
import os
import subprocess
from pathlib import Path

from benchmarks.measure import ORTHOCAST, REPOSITORY

RELEASE = "7a43953"  # 0.1.0


def unpack_release(folder: Path) -> Path:
    """Its source in a new folder under `folder`, compiled as installing it would."""
    (tree := folder / "release").mkdir()
    archive = subprocess.check_output(["git", "-C", REPOSITORY, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
    compileall.compile_dir(tree / "shared", quiet=1)
    return tree


def importing_from(tree: Path) -> dict[str, str]:
    """The environment in which `orthocast` and `orthocast-server` run the source in `tree`."""
    return {"PYTHONPATH": os.pathsep.join(str(tree / part) for part in ("shared", "services"))}


def released_command(tree: Path) -> list[str | Path]:
    return ["env", *map("=".join, importing_from(tree).items()), ORTHOCAST]
