"""Against MinIO's own token service. The issuer and the node's agent are mocks on loopback."""

import json
import pickle
import secrets
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import jwt
import pytest
import urllib3
from cryptography.hazmat.primitives.asymmetric import rsa

from orthocast.errors import InputError, UnavailableError
from orthocast.store.identity import WebIdentity
from orthocast.store.layout import prepare
from orthocast_services.runtime.store_settings import StoreSettings
from orthocast_services.services import load_services
from tests.servers import Minio, server_in_process
from tests.simulated import experiment

PLATFORM = [name.upper() for name in StoreSettings.model_fields if name.startswith("aws_")]


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    key, cloud = rsa.generate_private_key(65537, 2048), SimpleNamespace(asked=[])

    def token(**claims):
        usual = {"iss": cloud.url, "sub": "pod", "aud": "orthocast", "policy": "readwrite"}
        return jwt.encode(
            usual | {"exp": time.time() // 1 + 900} | claims, key, "RS256", {"kid": "1"}
        )

    def credentials(authorization):
        """They seem to run out at once, so that each request has to ask again."""
        cloud.asked.append(authorization)
        held = cloud.exchanged
        return {
            "AccessKeyId": held.access_key,
            "SecretAccessKey": held.secret_key,
            "Token": held.session_token,
            "Expiration": f"{datetime.now(UTC) + timedelta(seconds=5):%Y-%m-%dT%H:%M:%SZ}",
        }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            public = jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
            answers = {
                "/discovery": lambda: {"issuer": cloud.url, "jwks_uri": f"{cloud.url}/keys"},
                "/keys": lambda: {"keys": [public | {"kid": "1", "alg": "RS256"}]},
                "/agent": lambda: credentials(self.headers["Authorization"]),
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answers[self.path]()).encode())

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http,
        pytest.MonkeyPatch.context() as env,
    ):
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        cloud.url, cloud.token = f"http://127.0.0.1:{http.server_port}", token
        env.setenv("MINIO_IDENTITY_OPENID_CONFIG_URL", f"{cloud.url}/discovery")
        env.setenv("MINIO_IDENTITY_OPENID_CLIENT_ID", "orthocast")
        with Minio(tmp_path_factory.mktemp("minio")) as minio:
            cloud.minio, cloud.sts = minio, f"http://{minio.address}"
            cloud.exchanged = WebIdentity(cloud.sts, None).fetch(token(), urllib3.PoolManager())
            yield cloud
        http.shutdown()


@pytest.fixture(autouse=True)
def no_platform(monkeypatch):
    for name in PLATFORM:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def token_file(cloud, tmp_path, monkeypatch):
    """With the variables that both kinds of platform would set."""
    (path := tmp_path / "token").write_text(cloud.token())
    monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(path))
    monkeypatch.setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", str(path))
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", f"{cloud.url}/agent")
    cloud.asked.clear()
    return path


def settings(cloud, identity):
    return {
        "store": f"s3://{secrets.token_hex(8)}",
        "s3_endpoint": cloud.sts,
        "s3_sts_endpoint": cloud.sts,
        "s3_identity": identity,
    }


@pytest.mark.parametrize("identity", ["web-identity", "pod-identity"])
def test_a_server_needs_no_key(cloud, token_file, tmp_path, identity):
    chosen = settings(cloud, identity)
    with server_in_process(tmp_path, load_services(["ingestion"]), **chosen) as server:
        client = server.client()
        name = client.upload(experiment(seed=9))
        sent = pickle.loads(pickle.dumps(StoreSettings(**chosen).open_store()))  # as to a cluster
        assert sent.get(name).content
        client.delete(name)
    assert bool(cloud.asked) == (identity == "pod-identity")


def test_credentials_are_renewed_with_the_token_that_the_platform_has_rotated(cloud, token_file):
    prepare(store := StoreSettings(**settings(cloud, "pod-identity")).open_store())
    token_file.write_text("rotated\n")
    store.put("key", b"1")
    assert cloud.asked[-1] == "rotated"


def test_a_refused_token_is_never_quoted_and_the_next_one_is_tried(cloud, token_file):
    store = StoreSettings(**settings(cloud, "web-identity")).open_store()
    token_file.write_text(token := cloud.token(aud="another"))
    with pytest.raises(UnavailableError, match=r"ORTHOCAST_S3_IDENTITY \(HTTP 4") as caught:
        prepare(store)
    assert token[-20:] not in caught.value.message
    token_file.write_text(cloud.token())
    prepare(store)


def test_the_platforms_variables_alone_choose_nothing(cloud, token_file):
    with pytest.raises(InputError, match="ORTHOCAST_S3_ACCESS_KEY"):
        StoreSettings(**settings(cloud, "keys"))
    prepare(StoreSettings(**cloud.minio.settings("static")).open_store())
    assert cloud.asked == []


@pytest.mark.parametrize(
    ("identity", "missing"),
    [
        ("web-identity", "ORTHOCAST_S3_STS_ENDPOINT and AWS_WEB_IDENTITY_TOKEN_FILE"),
        ("pod-identity", "AWS_CONTAINER_CREDENTIALS_FULL_URI"),
    ],
)
def test_an_identity_has_no_default_address(cloud, identity, missing):
    with pytest.raises(InputError, match=missing):
        StoreSettings(**settings(cloud, identity) | {"s3_sts_endpoint": ""})
