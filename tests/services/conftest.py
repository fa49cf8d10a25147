import pytest

from tests.servers import ADMIN_KEY, server_in_process
from tests.simulated import experiment, write_studies


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Every service in this process, on a folder, checking keys."""
    settings = {"admin_key": ADMIN_KEY, "http_listen": "127.0.0.1:0"}
    with server_in_process(tmp_path_factory.mktemp("server"), **settings) as running:
        yield running


@pytest.fixture
def client(server):
    """An admin's client, in a new project."""
    with server.client() as connected:
        yield connected


@pytest.fixture
def remote(cli, server, client, monkeypatch):
    """Runs `orthocast ARGUMENTS... --server ADDRESS` in the project of `client`."""
    monkeypatch.setenv("ORTHOCAST_API_KEY", ADMIN_KEY)
    monkeypatch.setenv("ORTHOCAST_PROJECT", client.parent.removeprefix("projects/"))
    return lambda *arguments: cli(*arguments, "--server", server.address)


@pytest.fixture(scope="session")
def matrix(tmp_path_factory):
    """The file of a simulated mouse experiment."""
    path = tmp_path_factory.mktemp("matrix") / "colitis.tsv"
    experiment(seed=9).to_csv(path, sep="\t")
    return path


@pytest.fixture(scope="session")
def studies(tmp_path_factory):
    """The studies.tsv and pairs.tsv of a small simulated compendium."""
    return write_studies(tmp_path_factory.mktemp("studies"), ("colitis", "coeliac", "nash"))
