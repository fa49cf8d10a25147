"""The server's view of its variables as they are in a container, beyond loopback."""

import pytest

from orthocast import limits
from orthocast.cluster.settings import SCHEDULER, TLS_FILES
from orthocast_services.runtime.settings import Settings, read_settings
from tests.deploy import compose
from tests.deploy.chart import SCENARIOS, Release, values_of
from tests.deploy.stack import Stack

KNOWN_VARIABLES = {
    *(f"ORTHOCAST_{name.upper()}" for name in Settings.model_fields),
    *(limit.setting for limit in vars(limits).values() if isinstance(limit, limits.Limit)),
    SCHEDULER,
    *TLS_FILES,
}


def containers(deployment):
    if deployment == "compose":
        return compose.containers().values()
    release = Release(values_of(deployment))
    for name, secret in Release("--set=dask.enabled=true").of_kind("Secret").items():
        release.resources.append(secret | {"metadata": {"name": name.replace("orthocast", "our")}})
    return release.containers()


@pytest.mark.parametrize("deployment", ["compose", *SCENARIOS])
def test_the_server_knows_and_accepts_every_setting(deployment, tmp_path, monkeypatch):
    stack = Stack(tmp_path, containers(deployment))
    stack.mount(server := stack.containers[stack.servers[0]])
    ours = {name: text for name, text in server.variables.items() if name.startswith("ORTHOCAST_")}
    assert set(ours) <= KNOWN_VARIABLES  # it would ignore any other
    for name, value in ours.items():
        monkeypatch.setenv(name, str(stack.path(value)) if value.startswith("/") else value)
    settings = read_settings()
    assert settings.authenticates
    assert settings.trusted_network == (deployment in ("compose", "ingress"))
    assert settings.memory_bytes == 2**32 or deployment == "compose"
    assert bool(settings.input_buckets) == (deployment == "outside")
