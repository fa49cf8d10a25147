import subprocess
import sys
from pathlib import Path

import pytest

from orthocast.v1.prediction_pb2 import TranslateRequest
from tests.prerequisites import ROOT, program, require

RELEASED = ROOT / "tests" / "wire" / "released"  # each from `buf build --exclude-source-info`
PROTOBUF_JAR = Path("/usr/share/java/protobuf.jar")
JAVA_CALLER = """
import org.orthocast.v1.*;

class Caller {
  public static void main(String[] arguments) throws Exception {
    PredictionProto.getDescriptor().findServiceByName("PredictionService").getMethods();
    Experiment experiment = Experiment.newBuilder().setDataset("colitis").build();
    TranslateRequest.newBuilder().setExperiment(experiment).build().writeTo(System.out);
  }
}
"""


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


def test_java_that_is_generated_from_the_protos_writes_a_request(tmp_path):
    require(PROTOBUF_JAR.exists(), "libprotobuf-java (see .ci/install-tools)")
    sources = [path.relative_to(ROOT / "protos") for path in (ROOT / "protos").rglob("*.proto")]
    protoc = [program("protoc"), f"--java_out={tmp_path}", *sources]
    subprocess.run(protoc, cwd=ROOT / "protos", check=True)
    assert {path.name for path in tmp_path.iterdir()} == {"com", "org"}  # Google's, and ours
    (tmp_path / "Caller.java").write_text(JAVA_CALLER)
    classes = "-classpath", f".:{PROTOBUF_JAR}"
    subprocess.run([program("javac"), *classes, "Caller.java"], cwd=tmp_path, check=True)
    written = subprocess.check_output([program("java"), *classes, "Caller"], cwd=tmp_path)
    assert TranslateRequest.FromString(written).experiment.dataset == "colitis"
