import secrets

import pytest

from orthocast.store.folder import FolderStore
from orthocast.store.layout import prepare
from tests.servers import Minio


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as running:
        yield running


@pytest.fixture(params=["folder", "minio"])
def store(request, tmp_path):
    """An empty store of each kind."""
    if request.param == "folder":
        store = FolderStore(tmp_path / "store")
    else:
        store = request.getfixturevalue("minio").store(secrets.token_hex(8))
    prepare(store)
    return store
