"""The applicability service: how well an experiment will carry over, and why."""

from orthocast.verbs.demo import demo
from orthocast_services.runtime.service import Service

SERVICE = Service({}, warm=demo, portable=True)
