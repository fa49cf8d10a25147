"""The containers that the chart describes, and a gateway that follows its routes."""

import json
import subprocess
from base64 import b64decode
from dataclasses import replace

import yaml

from tests.deploy import compose
from tests.deploy.stack import Container
from tests.prerequisites import ROOT, program

CHART = ROOT / "helm" / "orthocast"
SCENARIOS = sorted(path.name.removesuffix("-values.yaml") for path in (CHART / "ci").iterdir())


def values_of(scenario):
    return f"--values={CHART}/ci/{scenario}-values.yaml"


def helm(*arguments):
    """For the commands that need no cluster."""
    command, variables = [program("helm"), *arguments], {"HOME": "/nonexistent"}
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def template(*options):
    return helm("template", "orthocast", CHART, "--namespace=lab", *options)


class Release:
    def __init__(self, *options):
        rendered = template(*options)
        assert rendered.returncode == 0, rendered.stderr
        self.resources = list(filter(None, yaml.safe_load_all(rendered.stdout)))

    def of_kind(self, *kinds):
        """By name."""
        return {each["metadata"]["name"]: each for each in self.resources if each["kind"] in kinds}

    def secret(self, name):
        data = self.of_kind("Secret")[name]["data"]
        return {key: b64decode(value).decode() for key, value in data.items()}

    def containers(self):
        """One for each replica, named WORKLOAD-N. A Service's name leads to the first."""
        found = []
        for name, workload in self.of_kind("Deployment", "StatefulSet").items():
            scaler = self.of_kind("HorizontalPodAutoscaler").get(name)
            count = scaler["spec"]["minReplicas"] if scaler else workload["spec"]["replicas"]
            pod = workload["spec"]["template"]
            container = self._container(pod["spec"])
            aliases = tuple(
                f"{service}.lab.svc"
                for service, each in self.of_kind("Service").items()
                if each["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
            )
            found += [
                replace(container, name=f"{name}-{number}", aliases=() if number else aliases)
                for number in range(count)
            ]
        jobs = self.of_kind("Job").values()
        return found + [self._container(job["spec"]["template"]["spec"]) for job in jobs]

    def test_container(self):
        (pod,) = self.of_kind("Pod").values()
        return self._container(pod["spec"])

    def gateway(self):
        """Traefik, set up as a controller would: each route leads to every pod of its Service."""
        pods = [container.name for container in self.containers()]
        http = {"routers": {}, "services": {}, "serversTransports": {}}
        for number, (prefix, service) in enumerate(self.routes().items()):
            http["routers"][f"r{number}"] = {"rule": f"PathPrefix(`{prefix}`)", "service": service}
            (port,) = (p for p in self._ports(service) if p["name"] == "grpc")
            scheme = port["appProtocol"].removeprefix("kubernetes.io/")
            own = [pod for pod in pods if pod.rpartition("-")[0] == service]
            balancer = {"servers": [{"url": f"{scheme}://{pod}:{port['port']}"} for pod in own]}
            http["services"][service] = {"loadBalancer": balancer}
        for policy in self.of_kind("BackendTLSPolicy").values():
            service, check = policy["spec"]["targetRefs"][0]["name"], policy["spec"]["validation"]
            http["services"][service]["loadBalancer"]["serversTransport"] = service
            http["serversTransports"][service] = {
                "serverName": check["hostname"],
                "rootCAs": [self.secret(check["caCertificateRefs"][0]["name"])["ca.crt"]],
            }
        routes = json.dumps({"http": {key: value for key, value in http.items() if value}})
        gateway = compose.containers()["gateway"]
        return replace(gateway, mounts={"/etc/traefik": {"routes.yml": routes}})

    def routes(self):
        """The start of a gRPC path → its Service."""
        routes = {}
        for name, ingress in self.of_kind("Ingress").items():
            if name.endswith("-http"):
                continue
            for path in ingress["spec"]["rules"][0]["http"]["paths"]:
                routes[path["path"].removesuffix("*")] = path["backend"]["service"]["name"]
        for route in self.of_kind("GRPCRoute").values():
            for rule in route["spec"]["rules"]:
                service = rule["matches"][0]["method"]["service"] if "matches" in rule else ""
                routes[f"/{service}/" if service else "/"] = rule["backendRefs"][0]["name"]
        return routes

    def _ports(self, service):
        return self.of_kind("Service")[service]["spec"]["ports"]

    def _container(self, pod):
        (container,) = pod["containers"]
        variables = {}
        for source in container.get("envFrom", []):
            variables |= self.of_kind("ConfigMap")[source["configMapRef"]["name"]]["data"]
        for variable in container.get("env") or []:
            source = variable.get("valueFrom", {})
            if held := source.get("secretKeyRef"):
                value = self.secret(held["name"])[held["key"]]
            elif "resourceFieldRef" in source:
                value = str(
                    int(container["resources"]["limits"]["memory"].removesuffix("Gi")) << 30
                )
            else:
                value = variable["value"]
            variables[variable["name"]] = value
        secrets = {volume["name"]: volume.get("secret") for volume in pod["volumes"]}
        mounts = {
            mount["mountPath"]: self._files(secrets.get(mount["name"]))
            for mount in container["volumeMounts"]
        }
        command = container.get("command", [container["name"]]) + container.get("args", [])
        return Container(container["name"], command, variables, mounts)

    def _files(self, volume):
        files = self.secret(volume["secretName"]) if volume else {}
        if volume and "items" in volume:
            return {item["path"]: files[item["key"]] for item in volume["items"]}
        return files
