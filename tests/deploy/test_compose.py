"""The compose file's commands and settings, as local processes behind its gateway."""

import gzip
import json
import re
import subprocess
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import psutil
import pytest
import yaml

import orthocast
from orthocast.errors import AuthenticationError, LimitError
from orthocast.formats.tables import Upload
from orthocast_services.runtime.settings import Settings
from orthocast_services.services import SERVICES
from tests.deploy import compose
from tests.deploy.stack import Container, Stack, lose_volume
from tests.deploy.work import INPUT_BUCKETS, check_routes, connect
from tests.overload import stalled_uploads
from tests.prerequisites import ROOT, program
from tests.servers import ADMIN_KEY, Http, eventually, http_get
from tests.simulated import experiment

DEPLOY = ROOT / "deploy"
ALERTS = yaml.safe_load((DEPLOY / "prometheus" / "alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((DEPLOY / "grafana" / "dashboard.json").read_text())["panels"]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    containers = compose.containers(ORTHOCAST_INPUT_BUCKETS=INPUT_BUCKETS).values()
    with Stack(tmp_path_factory.mktemp("compose"), containers) as running:
        yield running


@pytest.fixture(scope="module")
def client(stack, work):
    """It has done the whole job, with the local results."""
    with connect(stack) as connected:
        work.end_to_end(connected)
        yield connected


@pytest.mark.parametrize("password", compose.PASSWORDS)
def test_no_password_has_a_default(password):
    outcome = compose.render(compose.PASSWORDS | {password: ""})
    assert outcome.returncode != 0
    assert password in outcome.stderr


def test_ports_are_on_loopback_and_roots_are_read_only():
    services = compose.services().values()
    assert {port["host_ip"] for each in services for port in each.get("ports", [])} == {"127.0.0.1"}
    assert all(each["read_only"] for each in services)


def test_every_method_is_routed_to_a_service_that_has_it(stack, client):
    check_routes(stack)


def test_one_address_does_the_whole_job_for_those_with_a_key(stack, client):
    assert all(client.list(kind) for kind in ("predictions", "models", "indexes", "rankings"))
    with pytest.raises(AuthenticationError):
        connect(stack, api_key="wrong")
    check = compose.services()["effects"]["healthcheck"]["test"][1:]
    stack.run(Container("effects", check))


def test_one_http_port_reaches_every_service(stack, client, tmp_path):
    experiment().to_csv(matrix_file := tmp_path / "colitis.tsv", sep="\t")
    server = SimpleNamespace(ready={"http_listen": stack.address("prediction", 8080)})
    http = Http(server, client.parent, ADMIN_KEY)
    verdict = http.post(":applicability", file=matrix_file).json()
    assert verdict == orthocast.applicability(matrix_file)
    translated = http.post(":translate", file=matrix_file).json()
    assert translated["applicability"]["verdict"] == verdict["verdict"]
    assert http.post(":match", text="ulcerative colitis").json()["rows"]
    peers = json.loads(compose.services()["prediction"]["environment"]["ORTHOCAST_PEERS"])
    assert set(peers) == set(SERVICES)


def test_input_comes_from_an_allowed_bucket(stack, work):
    work.from_bucket(stack)


def test_a_server_whose_store_lost_its_volume_waits_for_a_restore(tmp_path, work):
    minio, ingestion = map(compose.containers().get, ("minio", "ingestion"))
    ingestion = replace(ingestion, variables=ingestion.variables | {"ORTHOCAST_PEERS": ""})
    with Stack(tmp_path, [minio, ingestion]) as stack:

        def upkeep(command):
            arguments = ["orthocast-server", command, str(tmp_path / "backups")]
            stack.run(replace(ingestion, command=arguments, mounts={}))

        client = connect(stack, host="ingestion")
        name = client.upload(work.experiment)
        upkeep("backup")
        lose_volume(stack, "minio", "ingestion")
        upkeep("restore")
        assert stack.running["ingestion"].ready
        assert client.download(name)


def test_grpcurl_finds_the_whole_api_through_the_gateway(stack, client):
    options = ["-plaintext", "-H", f"authorization: Bearer {ADMIN_KEY}"]
    command = [program("grpcurl"), *options, stack.address("gateway", 50051), "describe"]
    described = subprocess.run(command, env={}, capture_output=True, text=True, check=True).stdout
    assert all(f"{name.title()}Service is a service" in described for name in SERVICES)


def test_the_alert_rules_pass_their_own_tests():
    tests = DEPLOY / "prometheus" / "alerts_test.yml"
    subprocess.run([program("promtool"), "test", "rules", tests], check=True)
    for rule in ALERTS:
        assert f"alertname: {rule['alert']}" in tests.read_text()
        assert f"`{rule['alert']}`" in (ROOT / "docs" / "operations.md").read_text()


def test_prometheus_scrapes_every_metric_and_label_that_a_rule_or_panel_names(stack, client):
    def ask(path, **query):
        url = f"http://{stack.address('prometheus', 9090)}/api/v1/{path}?{urlencode(query)}"
        response = http_get(url)
        assert response.status == 200, response.data
        return response.json()["data"]

    queries = [rule["expr"] for rule in ALERTS] + [
        target["expr"].replace("$__rate_interval", "1m").replace("$component", ".*")
        for panel in PANELS
        for target in panel["targets"]
    ]
    text = " ".join(queries)
    metrics = set(re.findall(r"(\w+)\{", text))  # every selector names its job
    labels = set(re.findall(r"(\w+)(?:=|!=|=~)\"", text))
    labels |= set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", text))))
    assert len(metrics) > 10
    with pytest.raises(AuthenticationError):  # an error's counter appears with the first
        connect(stack, api_key="wrong")

    eventually(lambda: len(ask("query", query="orthocast_ready == 1")["result"]) == len(SERVICES))
    eventually(lambda: metrics <= set(ask("label/__name__/values")))
    assert labels - set(ask("labels")) == {"namespace"}  # Kubernetes adds it
    assert all("result" in ask("query", query=query) for query in queries)
    assert len(ask("rules")["groups"][0]["rules"]) == len(ALERTS)


def test_a_decompression_bomb_is_refused_under_a_memory_cap(stack, client, work):
    rows = gzip.compress(b"Actb\t1\t1\t1\t1\n" * 2**20)
    bomb = Upload("bomb.tsv.gz", gzip.compress(b"gene\tc_1\tc_2\td_1\td_2\n") + rows * 1000)
    server = psutil.Process(stack.running["ingestion"].process.pid)
    cap = server.memory_info().data + 2**28  # a fiftieth of the bomb
    server.rlimit(psutil.RLIMIT_DATA, (cap, psutil.RLIM_INFINITY))
    with pytest.raises(LimitError, match="ORTHOCAST_MAX_DECOMPRESSED_BYTES"):
        client.upload(bomb)
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.pid}/status").read_text())
    assert int(peak[1]) < 2**19
    server.rlimit(psutil.RLIMIT_DATA, (psutil.RLIM_INFINITY,) * 2)
    work.ask(client, "predict")


def test_only_the_project_that_overloads_is_refused_through_the_gateway(stack, client, work):
    def active_calls():
        page = http_get(f"http://{stack.address('ingestion', 9464)}/metrics").data.decode()
        return float(re.search(r"^orthocast_active_calls (.*)", page, re.MULTILINE)[1])

    share = Settings.model_fields["max_concurrent_calls"].default // 2
    project = client.parent.removeprefix("projects/")
    with stalled_uploads(stack.address("gateway", 50051), ADMIN_KEY, project, share):
        eventually(lambda: active_calls() == share)
        with pytest.raises(LimitError, match="ORTHOCAST_MAX_CONCURRENT_CALLS"):
            client.upload(work.experiment + 1)
        assert connect(stack).upload(work.experiment)
    eventually(lambda: active_calls() == 0)
    work.ask(client, "predict")
