"""What scripts/build-image runs inside the image, which has no pytest."""

import json
import os
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import orthocast
from tests.simulated import write_studies


def compiled_kernels():
    return set(Path.home().rglob("*.nbc"))


def first_and_second(name, call):
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    print(f"{name}: {seconds[0]:.2f} s the first time, {seconds[1]:.2f} s the second")
    return result


def check(client, folder):
    at_start = compiled_kernels()
    assert at_start, "the server was ready before it had compiled"
    prediction = first_and_second("prediction", client.demo)
    assert len(prediction) > 3000
    assert prediction.equals(orthocast.demo())
    compendium = client.build_compendium(write_studies(folder)[0])
    first_and_second("training", lambda: client.train(compendium))
    assert compiled_kernels() == at_start, "a request waited for the compiler"
    print(f"Predicted {len(prediction):,} genes as user {os.getuid()}; no request compiled code.")


def main():
    assert os.getuid() != 0
    assert not os.access(orthocast.__path__[0], os.W_OK)
    assert all(map(find_spec, ["distributed", "onnxruntime"]))
    variables = os.environ | {"ORTHOCAST_LISTEN": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(["orthocast-server"], env=variables, stderr=subprocess.PIPE) as server,
    ):
        try:
            line = json.loads(server.stderr.readline())
            assert line["event"] == "ready", line
            with orthocast.Client(line["listen"]) as client:
                check(client, Path(folder))
        finally:
            server.terminate()
            log = server.communicate()[1]
    assert server.returncode == 0, log
    # The image itself gives this user the empty folder for a volume.
    ours = f"-uid {os.getuid()} ! -path /var/lib/orthocast"
    search = f"find / -xdev -path /tmp -prune -o {ours} -print"
    written = subprocess.run(search.split(), capture_output=True, text=True).stdout
    assert not written, f"it wrote outside /tmp: {written}"


if __name__ == "__main__":
    main()
