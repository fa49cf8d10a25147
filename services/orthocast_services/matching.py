"""The matching service: text and expression → similar experiments in another species."""

from orthocast.usecases.matching.bundled import bundled_index
from orthocast_services.runtime.service import Service

SERVICE = Service({}, warm=bundled_index)
