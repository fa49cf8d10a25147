"""The lineage service: bulk expression and marker standards → genes ranked by cell lineage."""

from orthocast.usecases.genes import gene_table
from orthocast_services.runtime.service import Service

SERVICE = Service({}, warm=gene_table)
