from dataclasses import dataclass

import pytest
from hypothesis import settings

import orthocast
from orthocast.cli.main import run
from scripts.build_starter_model import public_compendium
from tests.prerequisites import DATA, require
from tests.simulated import write_studies

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real public data beside the repository."""
    require(DATA.is_dir(), "the real data in ../shared/data")
    return DATA


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Runs `orthocast ARGUMENTS...` in this process."""

    def invoke(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return invoke


@pytest.fixture(scope="session")
def simulated_compendium(tmp_path_factory):
    """Twelve pairs over six diseases in two tissues."""
    studies, pairs = write_studies(tmp_path_factory.mktemp("studies"))
    return orthocast.build_compendium(studies, pairs=pairs)


@pytest.fixture(scope="session")
def simulated_model(simulated_compendium):
    return orthocast.train(simulated_compendium)


@pytest.fixture(scope="session")
def real_compendium(data):
    return public_compendium(data)
