import subprocess
import sys

import pytest

from tests.prerequisites import ROOT, program

RELEASED = ROOT / "tests" / "wire" / "released"  # each from `buf build --exclude-source-info`


def test_the_protos_pass_buf_lint_and_format():
    for check in ["lint"], ["format", "--diff", "--exit-code", "--path", "orthocast"]:
        subprocess.run([program("buf"), *check], cwd=ROOT / "protos", check=True)


def test_the_stubs_and_the_reference_page_are_those_of_the_protos(tmp_path):
    def generated(root):
        paths = *root.glob("shared/orthocast/v1/*.py*"), root / "docs" / "api-reference.md"
        return {path.name: path.read_bytes() for path in paths}

    subprocess.run([sys.executable, ROOT / "protos" / "generate.py", tmp_path], check=True)
    assert generated(ROOT) == generated(tmp_path), "run `python protos/generate.py`"


@pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def test_no_released_caller_is_broken(release):
    subprocess.run(
        [program("buf"), "breaking", "--against", release], cwd=ROOT / "protos", check=True
    )
