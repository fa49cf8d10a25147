"""The verb `compare`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.usecases.compare import SIGNATURE, Basis, blaming, compare_effects, each_experiment
from orthocast.usecases.effects import Experiment, split_names
from orthocast.usecases.genesets import GeneSets
from orthocast.usecases.predict import as_trained
from orthocast.usecases.titles import Experiments
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import ExperimentRequest, Tissue
from orthocast.verbs.options import InputExperiment, InputExperiments, InputGeneSets, Option
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GeneList, ModelOption, Seed
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Compare(ExperimentRequest):
    experiments: Annotated[
        Experiments,
        InputExperiments("Animal experiments, one in each file.", "INPUT...", argument=True),
    ]
    human: Annotated[
        Experiment | None,
        InputExperiment("A human result table, or a matrix of d_ and c_.", "SIGNATURE", bare=True),
    ] = None
    _: KW_ONLY
    up: GeneList = None
    down: GeneList = None
    gene_sets: Annotated[GeneSets | None, InputGeneSets("Also compare by pathway.")] = None
    basis: Annotated[
        Basis, Option("The animal's own effects, or that column of its prediction.")
    ] = "mouse"
    tissue: Tissue = None
    model: ModelOption = None
    seed: Seed = 0


@verb(Compare)
def compare(request: Compare, context: Context) -> Result[pd.DataFrame]:
    """Rank animal models, time points or treatments against a human signature.

    The signature is a human experiment, or genes that go `up` and `down`. With `group`, each level
    in `case` is compared with `control` on its own.
    """
    model = context.model(request.model)
    options, human, animals = as_trained(request.options(), model), None, {}
    if request.human is not None:
        with blaming(SIGNATURE):
            human = context.effects(
                request.human, species="human", statistic=options["statistic"], genes=request.genes
            )
    for name, source, contrast in each_experiment(request.experiments, options):
        with blaming(name):
            animals[name] = context.effects(source, **contrast)
    table = compare_effects(
        animals,
        human,
        model,
        up=split_names(request.up),
        down=split_names(request.down),
        gene_sets=request.gene_sets,
        basis=request.basis,
        tissue=request.tissue,
        seed=request.seed,
    )
    return Result(table)
