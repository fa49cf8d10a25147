"""Write the routes of the chart and of Compose's gateway, from the methods that each service has.

python scripts/write_routes.py
"""

from pathlib import Path

import yaml

from orthocast.wire.channel import method_taking
from orthocast_services.services import SERVICES, load_services

ROOT = Path(__file__).parent.parent
HEADING = "# Written by scripts/write_routes.py. "


def grpc_services() -> dict[str, list[str]]:
    """Each service, and the gRPC services that only it answers."""
    loaded = load_services()
    return {
        name: sorted({method_taking(r).containing_service.full_name for r in loaded[name].handlers})
        for name in SERVICES
    }


def gateway(routes: dict[str, list[str]]) -> dict[str, object]:
    rules = {
        name: " || ".join(f"PathPrefix(`/{service}/`)" for service in services)
        for name, services in routes.items()
    }
    servers = {name: f"h2c://{name}:50051" for name in routes}
    balancers: dict[str, object] = {
        name: {"servers": [{"url": url}]} for name, url in servers.items()
    }
    # Every process answers for the rest: artifacts, operations, keys, health and so on.
    rules["any"] = "PathPrefix(`/`)"
    balancers["any"] = {
        "healthCheck": {"mode": "grpc", "interval": "2s"},
        "servers": [{"url": url} for url in servers.values()],
    }
    return {
        "routers": {name: {"rule": rule, "service": name} for name, rule in rules.items()},
        "services": {name: {"loadBalancer": each} for name, each in balancers.items()},
    }


def files() -> dict[Path, str]:
    routes = grpc_services()
    contents = {
        "helm/orthocast/files/services.yaml": ("The gRPC services of each process.", routes),
        "deploy/gateway.yml": ("Traefik's routes for Compose.", {"http": gateway(routes)}),
    }
    return {
        ROOT / path: f"{HEADING}{about}\n"
        + yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=200)
        for path, (about, content) in contents.items()
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
