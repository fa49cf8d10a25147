"""The verb `evaluate`."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

from orthocast.files import PathLike
from orthocast.report.evaluation import evaluation_page
from orthocast.runner import EVERY_CORE
from orthocast.science.evaluation.protocol import leave_one_disease_out
from orthocast.science.evaluation.results import Evaluation
from orthocast.science.translate.growth import check_growth
from orthocast.science.translate.studies import view_studies
from orthocast.usecases.compendium import COMPENDIUM, learnt_from
from orthocast.usecases.evaluate import EVALUATION
from orthocast.usecases.genesets import GeneSets, open_pathways
from orthocast.verbs.context import Context
from orthocast.verbs.options import InputGeneSets, Option, OutputFile
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import HTML, BaseModel, CompendiumArgument, RunnerOption, Seed
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Evaluate(Request):
    compendium: CompendiumArgument
    _: KW_ONLY
    base: BaseModel = None
    full: Annotated[bool, Option("Also score the FIT paper's classifier.")] = False
    seed: Seed = 0
    gene_sets: Annotated[GeneSets | None, InputGeneSets("Also score these pathways.")] = None
    report: Annotated[
        PathLike | None,
        OutputFile("Write a report, as one HTML file.", "OUT.html", evaluation_page, HTML),
    ] = None
    runner: RunnerOption = EVERY_CORE


@verb(Evaluate)
def evaluate(request: Evaluate, context: Context) -> Result[Evaluation]:
    """Score every method and baseline, leaving out one disease or treatment at a time.

    A .json output holds every measure; a table holds the headline scores of each disease.
    """

    def make() -> Evaluation:
        compendium, sets = context.open(COMPENDIUM, request.compendium), request.gene_sets
        studies = view_studies(compendium)
        base = None if request.base is None else context.model(request.base)
        if base:
            check_growth(base, studies)
        evaluation = leave_one_disease_out(
            studies,
            studies.pairs,
            full=request.full,
            seed=request.seed,
            pathways=None if sets is None else open_pathways(sets, compendium.orthologs).members,
            base=base,
            runner=context.runner(request.runner),
        )
        provenance = learnt_from(compendium, base, seed=request.seed, full=request.full)
        return replace(evaluation, provenance=provenance)

    return Result(context.keep(EVALUATION, make))
