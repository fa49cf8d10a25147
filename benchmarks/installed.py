"""The size of a new installation with its dependencies, against the release's."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import REPOSITORY, print_header, print_row
from benchmarks.release import unpack_release


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 2**20


def main(folder: Path) -> None:
    print_header("installed", "MB", "packages", "bundled data, MB")
    for name, source in ("Orthocast", REPOSITORY), ("the release", unpack_release(folder)):
        target = folder / name
        install = ["uv", "pip", "install", "-q", "--python", sys.executable, "--target", target]
        subprocess.run([*install, source], check=True, cwd=folder)
        packages = len(list(target.glob("*.dist-info")))
        print_row(name, megabytes(target), packages, megabytes(target / "orthocast" / "bundled"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
