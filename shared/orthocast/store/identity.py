"""Short-lived S3 credentials from the platform, in place of a stored key.

Each kind asks only the address that it is given. None falls back on a metadata service.
"""

import threading
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError

import urllib3
from minio.credentials.credentials import Credentials
from minio.credentials.providers import IamAwsProvider, Provider, WebIdentityProvider

from orthocast.errors import UnavailableError


@dataclass(frozen=True)
class WebIdentity:
    """A token that a token service exchanges for a role: IRSA, or MinIO's OpenID."""

    url: str
    token_file: Path
    role: str = ""

    def fetch(self, token: str, http: urllib3.PoolManager) -> Credentials:
        return WebIdentityProvider(
            jwt_provider_func=lambda: {"access_token": token},
            sts_endpoint=self.url,
            duration_seconds=3600,
            role_arn=self.role,
            role_session_name="orthocast",
            http_client=http,
        ).retrieve()


@dataclass(frozen=True)
class PodIdentity:
    """A token for which an agent on the node hands out credentials: EKS Pod Identity."""

    url: str
    token_file: Path

    def fetch(self, token: str, http: urllib3.PoolManager) -> Credentials:
        return IamAwsProvider(http_client=http).fetch(self.url, {"Authorization": token})


Identity = WebIdentity | PodIdentity


class Renewed(Provider):
    """Fetched once for all threads, and again as they run out, with the token as it then is."""

    def __init__(self, identity: Identity, http: urllib3.PoolManager) -> None:
        self._identity, self._http = identity, http
        self._held: Credentials | None = None
        self._lock = threading.Lock()

    def retrieve(self) -> Credentials:
        with self._lock:
            if self._held is None or self._held.is_expired():
                self._held = self._fetch()
            return self._held

    def _fetch(self) -> Credentials:
        try:
            return self._identity.fetch(self._identity.token_file.read_text().strip(), self._http)
        except (OSError, ValueError, KeyError, ParseError, urllib3.exceptions.HTTPError) as error:
            # Its text has the URL, and so the token.
            status = str(error).rpartition("failed with HTTP status code ")[2]
            cause = f"HTTP {status}" if status.isdecimal() else type(error).__name__
            raise UnavailableError(
                "NO_IDENTITY",
                f"No credentials came for ORTHOCAST_S3_IDENTITY ({cause}); check its token file, "
                "its role and the address of its token service.",
            ) from None
