import json
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from orthocast.errors import AccessError, AuthenticationError, NotFoundError, UnavailableError
from orthocast_services.runtime import oidc
from orthocast_services.services import load_services
from tests.servers import free_port, server_in_process

SIGNER, IMPOSTOR = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
ROLES = {"biology": {"*": "reader", "lab": "reader"}, "lims": {"lab": "writer"}}


@contextmanager
def issuing(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http:
        url = f"http://127.0.0.1:{http.server_port}"
        key = jwt.algorithms.ECAlgorithm.to_jwk(SIGNER.public_key(), as_dict=True)
        (folder / "keys").write_text(json.dumps({"keys": [key | {"kid": "1"}]}))
        (folder / ".well-known").mkdir()
        discovery = folder / ".well-known" / "openid-configuration"
        discovery.write_text(json.dumps({"jwks_uri": f"{url}/keys"}))
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield url
        http.shutdown()


def trusting(issuer, folder, **settings):
    settings |= {"oidc_issuer": issuer, "oidc_audience": "orthocast", "oidc_roles": ROLES}
    return server_in_process(folder, load_services([]), **settings)


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    with issuing(tmp_path_factory.mktemp("issuer")) as url:
        yield url


@pytest.fixture(scope="module")
def server(tmp_path_factory, issuer):
    with trusting(issuer, tmp_path_factory.mktemp("oidc")) as running:
        yield running


def token(issuer, key=SIGNER, algorithm="ES256", kid="1", **changes):
    claims = {"iss": issuer, "aud": "orthocast", "sub": "ada", "exp": time.time() + 600}
    claims = {name: value for name, value in (claims | changes).items() if value is not None}
    return jwt.encode(claims, key, algorithm, {"kid": kid})


@pytest.mark.parametrize(
    ("groups", "project", "outcome"),
    [
        (["lims", "biology"], "lab", NotFoundError),
        ("lims", "lab", NotFoundError),
        (["biology"], "lab", AccessError),
        (["lims"], "other", AccessError),
        ("not-lims", "lab", AccessError),
        (None, "lab", AccessError),
    ],
)
def test_a_tokens_groups_give_its_roles(server, issuer, groups, project, outcome):
    with pytest.raises(outcome):
        server.client(api_key=token(issuer, groups=groups)).delete(f"projects/{project}/datasets/x")
    assert server.log(caller="oidc:ada", audit=True)


def test_a_role_can_cover_every_project(server, issuer):
    assert server.client(api_key=token(issuer, groups=["biology"])).list("datasets") == []


@pytest.mark.parametrize(
    "fault",
    [
        {"iss": "https://elsewhere.example"},
        {"aud": "another"},
        {"exp": 1},
        {"exp": None},
        {"key": IMPOSTOR},
        {"kid": "unknown"},
        {"key": None, "algorithm": "none"},
        {"key": "x" * 32, "algorithm": "HS256"},
    ],
    ids=lambda fault: ",".join(fault),
)
def test_a_faulty_token_is_refused(server, issuer, fault):
    with pytest.raises(AuthenticationError):
        server.client(api_key=token(issuer, groups=["biology"], **fault)).list("datasets")


def test_a_silent_issuer_is_an_outage_and_admits_nobody(tmp_path):
    issuer = f"http://127.0.0.1:{free_port()}"
    with (
        trusting(issuer, tmp_path) as server,
        pytest.raises(UnavailableError, match="issuer"),
    ):
        server.client(api_key=token(issuer), patience=0).list("datasets")


def test_a_token_may_list_hundreds_of_groups(server, issuer):
    groups = [*(str(uuid.UUID(int=number)) for number in range(600)), "biology"]
    assert server.client(api_key=token(issuer, groups=groups)).list("datasets") == []


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["biology"]}}),
        ("resource_access.my.app.roles", {"resource_access": {"my.app": {"roles": ["biology"]}}}),
        ("https://example.org/roles", {"https://example.org/roles": ["biology"]}),
    ],
)
def test_a_claim_may_be_nested_or_have_dots_in_its_name(issuer, tmp_path, claim, claims):
    with trusting(issuer, tmp_path, oidc_claim=claim) as server:
        assert server.client(api_key=token(issuer, **claims)).list("datasets") == []
        with pytest.raises(AccessError):
            server.client(api_key=token(issuer, realm_access="biology")).list("datasets")


@pytest.mark.parametrize("sign", [{"_claim_names": {"groups": "src1"}}, {"hasgroups": True}])
def test_a_groups_overage_is_named(server, issuer, sign):
    with pytest.raises(AuthenticationError, match="too many values"):
        server.client(api_key=token(issuer, **sign)).list("datasets")
    assert server.log(caller="oidc:ada", reason="GROUPS_OVERAGE")


def test_an_expired_token_is_named_in_the_log_and_replaced_from_its_source(server, issuer):
    tokens = iter([token(issuer, sub="late", exp=1), token(issuer, groups=["biology"])])
    assert server.client(api_key=lambda: next(tokens)).list("datasets") == []
    assert server.log(caller="oidc:late", code="UNAUTHENTICATED", audit=True)


def test_a_token_file_is_read_for_each_call(server, issuer, tmp_path, monkeypatch):
    monkeypatch.setenv("ORTHOCAST_API_KEY_FILE", str(file := tmp_path / "token"))
    client = server.client(api_key=None)
    with pytest.raises(AuthenticationError, match=str(file)):
        client.list("datasets")
    file.write_text(token(issuer, groups=["biology"]) + "\n")
    assert client.list("datasets") == []


def test_a_short_outage_of_the_issuer_is_ridden_out(tmp_path, monkeypatch):
    monkeypatch.setattr(oidc, "REFRESH_SECONDS", 1e-6)
    with (
        ExitStack() as up,
        trusting(issuer := up.enter_context(issuing(tmp_path)), tmp_path) as server,
    ):
        client = server.client(api_key=token(issuer, groups=["biology"]), patience=0)
        client.list("datasets")
        up.close()
        assert client.list("datasets") == []
        with pytest.raises(UnavailableError, match="issuer"):
            server.client(api_key=token(issuer, kid="new"), patience=0).list("datasets")
        monkeypatch.setattr(oidc, "OUTAGE_SECONDS", 0)
        with pytest.raises(UnavailableError, match="issuer"):
            client.list("datasets")
