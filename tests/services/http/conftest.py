import pytest

from tests.servers import ADMIN_KEY, Http


@pytest.fixture
def http(server, client):
    """An admin's HTTP client, in the project of `client`."""
    return Http(server, client.parent, ADMIN_KEY)
