"""Each verb is one request and one function. Every interface is derived from those and this table.

A verb's module is imported only when it is asked for, so a job loads only what it needs.
"""

import ast
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orthocast.verbs.verb import Verb


@dataclass(frozen=True)
class Route:
    """How a verb is reached. One with no `service` runs in the caller's process."""

    command: str
    service: str = ""
    # The request of each of its methods, as `proto file.Message`. The client sends the first.
    messages: tuple[str, ...] = ()


# The name of a verb is that of its module, its Python function and its method of the client.
VERBS = {
    "demo": Route("demo"),
    "predict": Route(
        "predict", "prediction", ("prediction.TranslateRequest", "prediction.PredictRequest")
    ),
    "predict_many": Route("predict-many", "prediction", ("prediction.PredictManyRequest",)),
    "applicability": Route(
        "applicability", "applicability", ("applicability.AssessApplicabilityRequest",)
    ),
    "batch": Route("batch"),
    "explain": Route("explain", "prediction", ("reports.ExplainRequest",)),
    "effects": Route("effects", "effects", ("effects.CreateEffectsRequest",)),
    "contrasts": Route("contrasts", "effects", ("effects.MeasureContrastsRequest",)),
    "rescue": Route("rescue", "effects", ("effects.MeasureRescueRequest",)),
    "validate": Route("validate", "ingestion", ("ingestion.ValidateDatasetRequest",)),
    "pathways": Route("pathways", "prediction", ("reports.EnrichPathwaysRequest",)),
    "cell_types": Route("cell-types", "prediction", ("reports.EnrichCellTypesRequest",)),
    "atlas": Route("atlas", "prediction", ("reports.ShowAtlasRequest",)),
    "targets": Route("targets", "prediction", ("reports.ListTargetsRequest",)),
    "compare": Route("compare", "prediction", ("reports.CompareRequest",)),
    "fetch": Route("fetch", "ingestion", ("ingestion.FetchDatasetRequest",)),
    "train": Route("train", "trainer", ("trainer.TrainModelRequest",)),
    "evaluate": Route("evaluate", "trainer", ("trainer.EvaluateCompendiumRequest",)),
    "match": Route("match", "matching", ("matching.MatchRequest",)),
    "correlated_genes": Route("correlated-genes", "matching", ("matching.CorrelateGenesRequest",)),
    "suggest_pairs": Route(
        "suggest-pairs",
        "matching",
        ("matching.StartPairSuggestionRequest", "matching.SuggestPairsRequest"),
    ),
    "build_index": Route(
        "index build",
        "matching",
        ("matching.StartIndexBuildRequest", "matching.CreateIndexRequest"),
    ),
    "lineage": Route("lineage", "lineage", ("lineage.CreateRankingRequest",)),
    "build_compendium": Route("compendium build", "trainer", ("trainer.BuildCompendiumRequest",)),
    "build_atlas": Route("build-atlas", "trainer", ("trainer.BuildAtlasRequest",)),
    "import_fit_compendium": Route("compendium import"),
    "import_genes": Route("genes import"),
}


def summary_of(name: str) -> str:
    """The first line of a verb's docstring. Reading it takes a hundredth of importing it."""
    module = ast.parse(Path(__file__).with_name(f"{name}.py").read_bytes())
    functions = {each.name: each for each in module.body if isinstance(each, ast.FunctionDef)}
    return str(ast.get_docstring(functions[name])).splitlines()[0]


def verb_named(name: str) -> "Verb":
    verb: Verb = getattr(import_module(f"orthocast.verbs.{name}"), name).verb
    return verb
