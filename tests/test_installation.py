"""The package as a user gets it, with its dependencies taken from this environment."""

import os
import subprocess
import sys

import pandas as pd
import pytest

from tests.prerequisites import ROOT, program


def wheel(folder):
    subprocess.run([program("uv"), "build", "--wheel", "-q", "-o", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a new repository with whatever git would track here, committed or not."""
    repository = folder / "repository"
    subprocess.run([program("git"), "init", "-q", repository], check=True)
    git = [program("git"), f"--git-dir={repository}/.git", f"--work-tree={ROOT}"]
    git += ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=no"]
    for command in ["add", "--all"], ["commit", "-q", "--no-verify", "-m", "Everything"]:
        subprocess.run([*git, *command], check=True, cwd=ROOT)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_main_job_outside_the_checkout(tmp_path, source):
    site = tmp_path / "site"
    install = ["pip", "install", "-q", "--no-deps", "--python", sys.executable, "--target", site]
    subprocess.run([program("uv"), *install, source(tmp_path)], check=True, cwd=tmp_path)

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert run(sys.executable, "-c", "import orthocast; print(orthocast.__file__)").startswith(
        str(site)
    )
    (notice,) = site.glob("orthocast-*/licenses/NOTICE")
    for bundled in (site / "orthocast" / "bundled").iterdir():
        assert bundled.name in notice.read_text()
    run(site / "bin" / "orthocast", "demo", "-o", "demo.tsv", "--report", "demo.html")
    assert len(pd.read_table(tmp_path / "demo.tsv")) > 10_000
    assert "simulated" in (tmp_path / "demo.html").read_text()
    page = "orthocast_services/http/page"
    assert all((site / page / f.name).exists() for f in (ROOT / "services" / page).glob("*.*"))
    assert "prediction" in run(site / "bin" / "orthocast-server", "--help")
