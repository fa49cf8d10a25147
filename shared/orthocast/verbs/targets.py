"""The verb `targets`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.usecases.effects import Names
from orthocast.usecases.gene_lists import split_genes
from orthocast.usecases.genes import GENES, gene_table
from orthocast.usecases.targets import target_table
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import AnimalInput, ExperimentRequest
from orthocast.verbs.options import NameList, Option
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import AtlasOption
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Targets(ExperimentRequest):
    source: AnimalInput
    _: KW_ONLY
    disease: Annotated[str, Option("A condition of the atlas, such as MASH.", "NAME")]
    only: Annotated[
        Names | None, NameList("Just these human or animal genes, in this order.", "GENE,...")
    ] = None
    atlas: AtlasOption = None


@verb(Targets)
def targets(request: Targets, context: Context) -> Result[pd.DataFrame]:
    """Put each gene's change in the animal beside the patients', and say whether it carries over.

    The status is one of: carries over, opposite, human only, animal only, not enough evidence.
    """
    atlas = context.atlas(request.atlas)
    row = atlas.find(request.disease)
    effects = context.effects(request.source, **request.options())
    genes = gene_table(context.open(GENES, request.genes))
    return Result(target_table(effects, atlas, row, genes, split_genes(request.only)))
