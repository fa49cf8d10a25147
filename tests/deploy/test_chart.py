"""What the chart renders, and its commands and settings run as local processes."""

import json
import runpy
import tarfile
from fnmatch import fnmatchcase

import pytest
import yaml

from orthocast.version import VERSION
from orthocast.wire.channel import method_taking
from orthocast_services.services import SERVICES, load_services
from tests.deploy.chart import CHART, SCENARIOS, Release, helm, template, values_of
from tests.deploy.stack import Stack, lose_volume
from tests.deploy.work import INPUT_BUCKETS, check_routes, connect
from tests.prerequisites import ROOT
from tests.services.test_access import METHODS

SHARED_FILES = "prometheus/alerts.yml", "grafana/dashboard.json"
COMPONENT = "app.kubernetes.io/component"


def test_the_chart_and_the_compose_file_name_this_version():
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == VERSION
    assert f"/orthocast:{VERSION}}}" in (ROOT / "docker-compose.yml").read_text()


def test_the_packaged_chart_holds_the_same_rules_and_dashboard_as_compose(tmp_path):
    assert helm("lint", "--strict", CHART).returncode == 0
    assert helm("package", CHART, f"--destination={tmp_path}").returncode == 0
    with tarfile.open(tmp_path / f"orthocast-{VERSION}.tgz") as package:
        for source in map((ROOT / "deploy").joinpath, SHARED_FILES):
            packed = package.extractfile(f"orthocast/files/{source.name}")
            assert packed.read() == source.read_bytes()


def test_no_two_releases_share_a_password_or_a_certificate():
    one, two = (Release("--set=dask.enabled=true").of_kind("Secret") for _ in range(2))
    values = [value for each in (*one.values(), *two.values()) for value in each["data"].values()]
    assert len(one) == 4
    assert len(set(values)) == len(values)


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ("replicas=3", "replicas"),
        ("services.predictions.replicas=3", "predictions"),
        ("settings.REQUIRE_KEYS=false", "REQUIRE_KEYS"),
        ("settings.S3_SECRET_KEY=secret", "S3_SECRET_KEY"),
        ("s3.endpoint=https://s3.example.org", "existingSecret"),
        ("extraEnv[0].name=ORTHOCAST_REQUIRE_KEYS", "extraEnv"),
        ("s3.identity=pod-identity", "s3.endpoint"),
        ("s3.identity=web-identity,s3.endpoint=https://s3.example.org", "stsEndpoint"),
        ("tls.mutual=true", "existingSecret"),
        ("auth.oidc.issuer=https://login.example.org", "audience"),
        ("ingress.enabled=true,ingress.host=example.org", "tlsSecret"),
        ("grpcRoute.enabled=true,grpcRoute.parentRefs[0].name=a", "gatewayNamespace"),
        ("monitoring.serviceMonitor=true", "prometheusNamespace"),
        ("dask.enabled=true,dask.existingSecret=a,tls.existingSecret=a", "dask.existingSecret"),
    ],
)
def test_wrong_or_unsafe_values_are_refused_by_name(values, named):
    outcome = template(f"--set={values}")
    assert outcome.returncode != 0
    assert named in outcome.stderr


@pytest.mark.parametrize("scenario", ["split", "ingress"])
def test_every_method_is_routed_to_a_service_that_has_it(scenario):
    routes = Release(values_of(scenario), "--set=split=true").routes()
    assert routes.pop("/") == "orthocast-ingestion"
    services = load_services()
    assert routes == {
        f"/{method_taking(request).containing_service.full_name}/": f"orthocast-{name}"
        for name in SERVICES
        for request in services[name].handlers
    }


def test_the_written_routes_are_those_of_todays_services():
    for path, text in runpy.run_path(ROOT / "scripts" / "write_routes.py")["files"]().items():
        assert path.read_text() == text, "run python scripts/write_routes.py"


@pytest.mark.parametrize("split", ["true", "false"])
def test_an_aws_load_balancer_sends_each_method_of_the_protos_to_a_server_that_has_it(split):
    """Its controller tries Prefix paths first, then the rest in order, as patterns."""
    (ingress,) = Release(values_of("ingress"), f"--set=split={split}").of_kind("Ingress").values()
    paths = ingress["spec"]["rules"][0]["http"]["paths"]
    rules = [
        (each["path"] + "*" * (each["pathType"] == "Prefix"), each["backend"]["service"]["name"])
        for each in sorted(paths, key=lambda each: each["pathType"] != "Prefix")
    ]
    for method in METHODS:
        path = f"/{method.containing_service.full_name}/{method.name}"
        target = next(service for pattern, service in rules if fnmatchcase(path, pattern))
        running = load_services(target.split("-")[1:] or SERVICES).values()
        assert method in {method_taking(request) for each in running for request in each.handlers}


def test_with_existing_secrets_the_same_values_render_the_same():
    options = values_of("outside"), values_of("split"), values_of("policies")
    (rendered,) = {template(*options).stdout for _ in range(4)}
    assert "kind: Deployment" in rendered
    assert "kind: Secret\nmetadata" not in rendered


def test_every_pod_follows_the_companys_policies():
    release = Release(
        values_of("policies"), "--set=dask.enabled=true,extraEnvFrom[0].secretRef.name=more"
    )
    assert release.of_kind("ServiceAccount")["orthocast"]["metadata"]["annotations"]
    for name, each in release.of_kind("Deployment", "StatefulSet", "Job", "Pod").items():
        pod = each["spec"].get("template", each)["spec"]
        assert pod["serviceAccountName"] == "orthocast"
        assert not pod["securityContext"].keys() & {"runAsUser", "runAsGroup", "fsGroup"}
        assert pod["securityContext"]["runAsNonRoot"]
        (container,) = pod["containers"]
        if each["kind"] == "Deployment":
            assert {"name": "NO_PROXY", "value": ".svc"} in container["env"], name
            assert {"secretRef": {"name": "more"}} in container["envFrom"]
            for held in pod["volumes"], container["volumeMounts"]:
                assert "company" in {volume["name"] for volume in held}


def test_a_cloud_identity_needs_no_keys():
    release = Release("--set=s3.identity=pod-identity,s3.endpoint=https://s3.example.org")
    variables = release.containers()[0].variables
    assert variables["ORTHOCAST_S3_IDENTITY"] == "pod-identity"
    assert "ORTHOCAST_S3_ACCESS_KEY" not in variables
    assert "orthocast-s3" not in release.of_kind("Secret")


def test_a_budget_of_memory_that_is_set_outranks_the_limit():
    server = Release("--set=settings.MEMORY_BYTES=3000000000").containers()[0]
    assert server.variables["ORTHOCAST_MEMORY_BYTES"] == "3000000000"


def test_a_gateway_can_take_the_authority_from_a_config_map():
    release = Release(values_of("split"), "--set=grpcRoute.caConfigMap=our-ca")
    policy = release.of_kind("BackendTLSPolicy")["orthocast-effects"]["spec"]
    assert policy["validation"]["caCertificateRefs"] == [
        {"group": "", "kind": "ConfigMap", "name": "our-ca"}
    ]


def test_only_the_services_that_use_dask_can_reach_it_or_hold_its_key():
    release = Release(values_of("split"))
    policy = release.of_kind("NetworkPolicy")["orthocast-dask"]["spec"]
    ((peer,),) = (rule["from"] for rule in policy["ingress"])
    allowed = set(peer["podSelector"]["matchExpressions"][0]["values"]) - {"all"}
    holders = {
        each["metadata"]["labels"][COMPONENT]
        for each in release.of_kind("Deployment").values()
        if '"secretName": "orthocast-dask"' in json.dumps(each)
    }
    assert allowed == holders == {"trainer", "matching", "dask-scheduler", "dask-worker"}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_pod_is_under_a_network_policy_and_no_service_pins_a_connection(scenario):
    release = Release(values_of(scenario))
    covered = {
        component
        for policy in release.of_kind("NetworkPolicy").values()
        for component in policy["spec"]["podSelector"]["matchExpressions"][0]["values"]
    }
    workloads = release.of_kind("Deployment", "StatefulSet").values()
    assert {each["metadata"]["labels"][COMPONENT] for each in workloads} <= covered
    services = (each for name, each in release.of_kind("Service").items() if "-http" not in name)
    assert {each["spec"]["clusterIP"] for each in services} == {"None"}


@pytest.mark.parametrize("split", ["true", "false"])
def test_the_http_ingress_leads_to_a_port_that_is_served_and_open(split):
    release = Release(values_of("split"), f"--set=split={split}")
    (path,) = release.of_kind("Ingress")["orthocast-http"]["spec"]["rules"][0]["http"]["paths"]
    port = path["backend"]["service"]["port"]["number"]
    (pod,) = (each for each in release.containers() if "orthocast-http.lab.svc" in each.aliases)
    assert pod.variables["ORTHOCAST_HTTP_LISTEN"].endswith(f":{port}")
    policy = release.of_kind("NetworkPolicy")["orthocast-servers"]
    assert {"port": port} in policy["spec"]["ingress"][0]["ports"]


@pytest.mark.parametrize("scenario", ["split", "ingress"])
def test_a_release_does_the_whole_job_behind_a_gateway_on_all_replicas(scenario, work, tmp_path):
    release = Release(values_of(scenario), f"--set-json=s3.inputBuckets={INPUT_BUCKETS}")
    with Stack(tmp_path, [*release.containers(), release.gateway()]) as stack:
        assert "predicted" in stack.run(release.test_container())
        with connect(stack) as client:
            work.end_to_end(client)
            dataset = client.upload(work.experiment)
            for _ in range(10):  # on one connection
                client.predict(dataset)
        check_routes(stack)
        work.from_bucket(stack)
        calls = sorted(
            len(stack.running[name].log(method="Translate", code="OK")) for name in stack.servers
        )
        assert calls[-2] >= 5
        for log in tmp_path.glob("*dask-scheduler*.log"):
            assert "Receive client connection" in log.read_text()


def test_only_an_install_makes_a_store():
    assert Release().of_kind("Job")
    assert not Release("--is-upgrade").of_kind("Job")
    assert not Release("--set=s3.create=false").of_kind("Job")
    policy = Release().of_kind("NetworkPolicy")["orthocast-minio"]["spec"]["ingress"][0]
    assert "init" in policy["from"][0]["podSelector"]["matchExpressions"][0]["values"]


def test_the_default_release_serves_its_own_certificate_and_never_replaces_a_lost_store(
    work, tmp_path
):
    release = Release("--set=services.default.replicas=1")
    with Stack(tmp_path, release.containers()) as stack:
        authority = stack.path("/etc/orthocast/tls/ca.crt")
        with connect(stack, host="orthocast.lab.svc", tls_ca=authority) as client:
            work.ask(client, "predict")
        lose_volume(stack, "orthocast-minio-0", "orthocast-0")
        assert "restore" in stack.running["orthocast-0"].log()[-1]["cause"]
