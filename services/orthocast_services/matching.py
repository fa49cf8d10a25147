"""The matching service: text and expression → similar experiments in another species."""

from orthocast.usecases.genes import gene_table
from orthocast.usecases.matching.lexicon import bundled_lexicon
from orthocast_services.runtime.service import Service

SERVICE = Service({}, warm=lambda: (gene_table(), bundled_lexicon()))
