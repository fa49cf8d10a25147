import secrets
from dataclasses import dataclass, replace
from typing import Any

import pytest

from orthocast.store.folder import FolderStore
from orthocast.usecases.effects import open_dataset
from orthocast_services.runtime.store_settings import StoreSettings
from orthocast_services.services import load_services
from tests.servers import ADMIN_KEY, Minio, server_in_process
from tests.simulated import experiment


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as running:
        yield running


@dataclass
class Site:
    """A store, and a way to serve it."""

    folder: Any
    settings: dict

    @property
    def store(self):
        return StoreSettings(**self.settings).open_store()

    def serving(self, *services, grace=None, **settings):
        """A `grace` before collection may be shorter than any that an operator could set."""
        loaded = load_services(services or ["ingestion", "effects"])
        unchecked = {} if grace is None else {"collect_after_seconds": grace}
        options = self.settings | {"admin_key": ADMIN_KEY} | settings
        return server_in_process(self.folder, loaded, unchecked, **options)

    def keys(self, folder):
        return [found.key for found in self.store.walk(folder)]

    def cut(self, key, size=9):
        self.store.put(key, self.store.get(key).content[:size])

    def archive(self, name):
        project, _, digest = name.rsplit("/", 2)
        return next(key for key in self.keys(f"{project}/archives") if digest in key)

    def empty(self):
        for folder in list(self.store.folders(".") if self.is_folder else ["projects", "queue"]):
            self.store.clear(folder)
        for key in "layout", "identity":
            self.store.remove(key)

    @property
    def is_folder(self):
        return isinstance(self.store, FolderStore)


@pytest.fixture(params=["folder", "minio"])
def new_site(request, tmp_path):
    def new():
        name = secrets.token_hex(8)
        if request.param == "folder":
            return Site(tmp_path, {"store": str(tmp_path / name)})
        return Site(tmp_path, request.getfixturevalue("minio").settings(name))

    return new


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def lab(site):
    """An admin's client in projects/lab, on a server of its own."""
    with site.serving(grace=0) as server, server.client(project="lab") as client:
        yield client


@pytest.fixture(scope="session")
def dataset():
    """Gives a simulated dataset that differs by its title."""
    opened = open_dataset(experiment(seed=9))
    return lambda title: replace(opened, title=str(title))
