"""OpenID Connect tokens, checked against the keys that their issuer publishes."""

import json
import math
import time
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import urlopen

import jwt

from orthocast.addresses import is_loopback
from orthocast.errors import AuthenticationError, InputError, UnavailableError
from orthocast.wire.roles import ROLES, role_named
from orthocast_services.runtime.callers import Caller, RefusedCredentialError
from orthocast_services.runtime.settings import Settings

# No shared-secret algorithm: with one, anyone could sign with the issuer's public key.
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA"]
TIMEOUT_SECONDS = 5
CLOCK_SKEW_SECONDS = 30
REFRESH_SECONDS, OUTAGE_SECONDS = 300, 3600


class _IssuerKeys(jwt.PyJWKClient):
    """While the issuer does not answer, the keys that it last gave serve for a time."""

    _last: tuple[float, Any] = (-math.inf, None)
    is_stale = False

    def fetch_data(self) -> Any:
        try:
            self._last, self.is_stale = (time.monotonic(), super().fetch_data()), False
        except (jwt.PyJWTError, OSError, ValueError) as error:
            if time.monotonic() - self._last[0] > OUTAGE_SECONDS:
                raise _unreachable() from error
            self.is_stale = True
        return self._last[1]


class TokenVerifier:
    def __init__(self, settings: Settings) -> None:
        if not _is_protected(settings.oidc_issuer):
            raise InputError("BAD_SETTING", "ORTHOCAST_OIDC_ISSUER must be an https:// address.")
        self._settings = settings

    def identify(self, token: str) -> Caller:
        claims, claim = self._verified(token), self._settings.oidc_claim
        name, held = f"oidc:{claims['sub']}", _claim_at(claims, claim)
        if held is None and _has_overage(claims, claim):
            raise RefusedCredentialError(
                "GROUPS_OVERAGE",
                f"The issuer left `{claim}` out of the token because it has too many values; have "
                "it send only the groups assigned to this application, or application roles.",
                name,
            )
        values = held if isinstance(held, list) else [held]
        grants = [
            grant
            for value, roles in self._settings.oidc_roles.items()
            if value in values
            for grant in roles.items()
        ]
        grants.sort(key=lambda grant: ROLES.index(grant[1]))  # the highest comes last, and stays
        return Caller(name, {project: role_named(role) for project, role in grants})

    def _verified(self, token: str) -> dict[str, Any]:
        try:
            return jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token),
                ALGORITHMS,
                options={"require": ["exp", "sub"]},
                audience=self._settings.oidc_audience,
                issuer=self._settings.oidc_issuer,
                leeway=CLOCK_SKEW_SECONDS,
            )
        except jwt.ExpiredSignatureError as error:  # its signature was checked first
            name = f"oidc:{jwt.decode(token, options={'verify_signature': False})['sub']}"
            raise RefusedCredentialError("BAD_TOKEN", "The token has expired.", name) from error
        except jwt.PyJWTError as error:
            if isinstance(error, jwt.PyJWKClientError) and self._keys.is_stale:
                raise _unreachable() from error  # the issuer may have a key that we have not seen
            raise AuthenticationError("BAD_TOKEN", f"The token is not valid: {error}.") from error

    @cached_property
    def _keys(self) -> _IssuerKeys:
        discovery = f"{self._settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration"
        try:
            with urlopen(discovery, timeout=TIMEOUT_SECONDS) as response:
                address = json.load(response)["jwks_uri"]
        except (OSError, KeyError, ValueError) as error:
            raise _unreachable() from error
        if not _is_protected(address):
            raise _unreachable()
        return _IssuerKeys(address, lifespan=REFRESH_SECONDS, timeout=TIMEOUT_SECONDS)


def _claim_at(claims: Any, path: str) -> Any:
    """A dot goes down a level, unless it is part of a claim's name, as in a URL."""
    if not isinstance(claims, dict):
        return None
    if path in claims:
        return claims[path]
    outer = next((name for name in claims if path.startswith(f"{name}.")), None)
    return outer and _claim_at(claims[outer], path.removeprefix(f"{outer}."))


def _has_overage(claims: dict[str, Any], claim: str) -> bool:
    """Past 200 groups, Entra ID sends a pointer to them, or only a flag."""
    return bool(_claim_at(claims, f"_claim_names.{claim}")) or (
        claim == "groups" and "hasgroups" in claims
    )


def _is_protected(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "https" or (
        parts.scheme == "http" and is_loopback(f"{parts.hostname}:0")
    )


def _unreachable() -> UnavailableError:
    return UnavailableError("ISSUER_UNAVAILABLE", "The token's issuer did not give its keys.")
