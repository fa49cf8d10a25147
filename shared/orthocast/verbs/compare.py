"""The verb `compare`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Unpack

import pandas as pd

from orthocast.errors import InputError
from orthocast.science.dataset import ANIMALS
from orthocast.science.effects import Effects
from orthocast.usecases.compare import Basis, compare_effects, each_experiment
from orthocast.usecases.effects import ExperimentOptions
from orthocast.usecases.gene_lists import split_genes
from orthocast.usecases.genes import GENES, gene_table
from orthocast.usecases.genesets import GeneSets
from orthocast.usecases.predict import as_trained
from orthocast.usecases.signatures import SIGNATURE, blaming, from_atlas, from_cohorts, from_lists
from orthocast.usecases.titles import Experiments, named_experiments
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import ExperimentRequest, Tissue
from orthocast.verbs.options import InputExperiments, InputGeneSets, Option
from orthocast.verbs.reporting import ReportRequest
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import AtlasOption, GeneList, ModelOption, Seed
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Compare(ExperimentRequest, ReportRequest):
    experiments: Annotated[
        Experiments,
        InputExperiments(
            "Animal experiments, one in each file.", "INPUT...", argument=True, species=ANIMALS
        ),
    ]
    human: Annotated[
        Experiments | None,
        InputExperiments(
            "A human result table, or a matrix of d_ and c_. Repeat it for each cohort.",
            "SIGNATURE",
            wire="cohorts",
            bare=True,
            alone=SIGNATURE,
            species=("human",),
        ),
    ] = None
    _: KW_ONLY
    disease: Annotated[str | None, Option("A condition of the atlas, such as MASH.", "NAME")] = None
    up: GeneList = None
    down: GeneList = None
    gene_sets: Annotated[GeneSets | None, InputGeneSets("Also compare by pathway.")] = None
    basis: Annotated[
        Basis, Option("The animal's own effects, or that column of its prediction.")
    ] = "animal"
    tissue: Tissue = None
    model: ModelOption = None
    atlas: AtlasOption = None
    seed: Seed = 0


@verb(Compare)
def compare(request: Compare, context: Context) -> Result[pd.DataFrame]:
    """Rank animal models, time points or treatments against patients.

    The signature is a `disease` of the atlas, `human` cohorts, or genes that go `up` and `down`.
    With none, the atlas's conditions are ranked for each experiment. With `group`, each level in
    `case` is compared with `control` on its own.
    """
    model, atlas = context.model(request.model), context.atlas(request.atlas)
    options, animals = as_trained(request.options(), model), {}
    up, down = split_genes(request.up), split_genes(request.down)
    has_lists = bool(up or down)
    if (request.disease is not None) + (request.human is not None) + has_lists > 1:
        raise InputError(
            "TWO_SIGNATURES", "Give only one of `disease`, `human`, and `up` with `down`."
        )
    cohorts: dict[str, Effects] = {}
    if request.human is not None:
        cohorts = _cohorts(
            request.human, context, statistic=options["statistic"], genes=request.genes
        )
        human = from_cohorts(cohorts, model.orthologs)
    elif has_lists:
        human = from_lists(up, down, model.orthologs)
    else:
        human = from_atlas(atlas, request.disease, model.orthologs)
    for name, source, contrast in each_experiment(request.experiments, options):
        with blaming(name):
            animals[name] = context.effects(source, **contrast)
    table = compare_effects(
        animals,
        human,
        model,
        atlas,
        gene_sets=request.gene_sets,
        basis=request.basis,
        tissue=request.tissue,
        seed=request.seed,
    )
    kept, title, genes = table.copy(deep=False), request.title, request.genes
    disease, names = request.disease, list(cohorts)

    def page() -> bytes:
        from orthocast.usecases.report import comparison_report

        known = gene_table(context.open(GENES, genes))
        return comparison_report(
            kept, animals, atlas, known, title=title, disease=disease, cohorts=names
        )

    return request.result(table, page)


def _cohorts(
    sources: Experiments, context: Context, **options: Unpack[ExperimentOptions]
) -> dict[str, Effects]:
    cohorts = {}
    for name, source in named_experiments(sources, SIGNATURE).items():
        with blaming(name, is_human=True):
            cohorts[name] = context.effects(source, **options | {"species": "human"})
    return cohorts
