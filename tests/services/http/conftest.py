import pytest

from tests.browsers import browsers, downloads, save, visit
from tests.servers import ADMIN_KEY, Http

__all__ = ["browsers", "downloads", "save", "visit"]


@pytest.fixture
def http(server, client):
    """An admin's HTTP client, in the project of `client`."""
    return Http(server, client.parent, ADMIN_KEY)
