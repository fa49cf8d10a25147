"""The chart on a real API server. It has no nodes, so no pod runs."""

import json
import secrets
import subprocess
from contextlib import ExitStack

import pytest
import trustme

from tests.deploy.chart import CHART, SCENARIOS, template, values_of
from tests.prerequisites import program
from tests.servers import eventually, free_port

# Other projects define these kinds. The stand-ins accept any content.
CUSTOM_KINDS = {
    "grpcroutes.gateway.networking.k8s.io": "GRPCRoute",
    "backendtlspolicies.gateway.networking.k8s.io": "BackendTLSPolicy",
    "servicemonitors.monitoring.coreos.com": "ServiceMonitor",
    "prometheusrules.monitoring.coreos.com": "PrometheusRule",
}
KINDS = ",".join(["deploy,sts,sa,svc,cm,secret,hpa,pdb,netpol,ing", *CUSTOM_KINDS])


def stand_in(name, kind):
    plural, _, group = name.partition(".")
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name, "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"plural": plural, "kind": kind},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": anything}],
        },
    }


def commands(folder, port, token):
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    key = folder / "key.pem"
    trustme.CA().private_key_pem.write_to_path(key)
    yield [
        program("etcd"),
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
        "--unsafe-no-fsync",
    ]
    yield [
        program("kube-apiserver"),
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder}/tokens",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=https://127.0.0.1",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--endpoint-reconciler-type=none",
        "--disable-admission-plugins=ServiceAccount",
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs helm or kubectl against the API server. It must succeed, and warn of nothing."""
    folder, port, token = tmp_path_factory.mktemp("kubernetes"), free_port(), secrets.token_hex(16)
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(json.dumps(config))
    variables = {"KUBECONFIG": str(folder / "config"), "HOME": str(folder)}

    def attempt(name, *arguments, text=""):
        command = [program(name), *arguments]
        return subprocess.run(command, env=variables, input=text, capture_output=True, text=True)

    def checked(*command, text=""):
        outcome = attempt(*command, text=text)
        assert outcome.returncode == 0, outcome.stderr
        assert "warn" not in outcome.stderr.lower(), outcome.stderr
        return outcome.stdout

    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for command in commands(folder, port, token):
            process = stack.enter_context(subprocess.Popen(command, env={}, stdout=log, stderr=log))
            stack.callback(process.kill)
        eventually(lambda: attempt("kubectl", "get", "--raw=/readyz").returncode == 0, 300)
        kinds = "\n".join(json.dumps(stand_in(*kind)) for kind in CUSTOM_KINDS.items())
        checked("kubectl", "create", "--filename=-", text=kinds)
        checked("kubectl", "wait", "--for=condition=Established", "crd", "--all")
        yield checked


def restricted_namespace(run, name):
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("warn", "enforce")}
    namespace = {"apiVersion": "v1", "kind": "Namespace"}
    namespace["metadata"] = {"name": name, "labels": labels}
    run("kubectl", "create", "--filename=-", text=json.dumps(namespace))
    return f"--namespace={name}"


def resources(run, namespace):
    selector = "--selector=app.kubernetes.io/name=orthocast"
    listed = json.loads(run("kubectl", "get", KINDS, namespace, selector, "--output=json"))
    return {(each["kind"], each["metadata"]["name"]): each for each in listed["items"]}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_release_installs_upgrades_and_uninstalls(run, scenario):
    namespace, values = restricted_namespace(run, f"lab-{scenario}"), values_of(scenario)
    strictly = "--dry-run=server", "--warnings-as-errors", "--validate=strict"
    run("kubectl", "create", "--filename=-", *strictly, text=template(values, namespace).stdout)

    run("helm", "install", "orthocast", CHART, namespace, values)
    before = resources(run, namespace)
    run("helm", "upgrade", "orthocast", CHART, namespace, values, "--set=settings.LEASE_SECONDS=30")
    after = resources(run, namespace)
    assert before.keys() == after.keys()
    assert any(kind == "Deployment" for kind, _ in after)
    for (kind, name), resource in after.items():
        if kind == "Secret":
            assert resource["data"] == before[kind, name]["data"]
        if kind in ("Deployment", "StatefulSet"):  # new settings restart all but the store
            assert resource["metadata"]["generation"] == (2 if kind == "Deployment" else 1), name

    run("helm", "uninstall", "orthocast", namespace)
    assert resources(run, namespace) == {}


def test_a_release_can_be_split_later_and_rolled_back(run):
    namespace = restricted_namespace(run, "growing")
    run(
        "helm", "install", "a-release-name-that-is-as-long-as-helm-lets-a-name-be", CHART, namespace
    )
    (release,) = run("helm", "list", "--short", namespace).split()
    whole = resources(run, namespace).keys()
    run("helm", "upgrade", release, CHART, namespace, values_of("split"))
    assert sum(kind == "Deployment" for kind, _ in resources(run, namespace)) == 9
    run("helm", "rollback", release, namespace)
    assert resources(run, namespace).keys() == whole


def test_an_upgrade_makes_the_store_only_if_the_install_could_not(run):
    namespace = restricted_namespace(run, "mended")

    def jobs():
        return run("kubectl", "get", "jobs", "--output=name", namespace).split()

    run("helm", "install", "orthocast", CHART, namespace, "--set=image.repository=misspelt")
    run("helm", "upgrade", "orthocast", CHART, namespace, "--reset-values")
    assert jobs() == ["job.batch/orthocast-init-2"]
    succeeded = "--subresource=status", "--type=merge", '--patch={"status": {"succeeded": 1}}'
    run("kubectl", "patch", *jobs(), *succeeded, namespace)
    run("helm", "upgrade", "orthocast", CHART, namespace)
    assert jobs() == []


def test_a_release_that_was_stopped_for_a_backup_starts_again(run):
    namespace = restricted_namespace(run, "stopped")
    run("helm", "install", "orthocast", CHART, namespace, "--set=services.default.replicas=3")
    selector = "--selector=app.kubernetes.io/instance=orthocast"
    run("kubectl", "scale", "deployment", selector, "--replicas=0", namespace)
    run("kubectl", "scale", "deployment", selector, "--replicas=1", namespace)
    run("helm", "upgrade", "orthocast", CHART, namespace, "--reuse-values")
    assert resources(run, namespace)["Deployment", "orthocast"]["spec"]["replicas"] == 3


def test_the_api_server_would_have_warned_of_an_unconfined_pod(run):
    namespace = restricted_namespace(run, "control")
    with pytest.raises(AssertionError, match="would violate PodSecurity"):
        run("kubectl", "create", "deployment", "plain", "--image=plain", namespace)
