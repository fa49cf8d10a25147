"""The effects service: a dataset and a contrast → effect sizes."""

from orthocast.usecases.genes import gene_table
from orthocast_services.runtime.service import Service

SERVICE = Service({}, warm=gene_table, portable=True)
