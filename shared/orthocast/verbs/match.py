"""The verb `match`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pandas as pd

from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.notes import WarningNote
from orthocast.science.dataset import ANIMALS, Species
from orthocast.science.matching.index import Index, Target
from orthocast.science.matching.records import Record, list_values
from orthocast.usecases.effects import ExperimentOptions
from orthocast.usecases.gene_lists import split_genes
from orthocast.usecases.genes import gene_table
from orthocast.usecases.matching.bundled import bundled_index
from orthocast.usecases.matching.queries import find_matches
from orthocast.usecases.matching.sources import experiment_record
from orthocast.verbs.context import Context
from orthocast.verbs.experiment import ExperimentRequest, OptionalInput
from orthocast.verbs.options import Option, Stored
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import GeneList
from orthocast.verbs.verb import verb


@dataclass(frozen=True)
class Match(ExperimentRequest):
    source: OptionalInput = None
    _: KW_ONLY
    index: Annotated[
        Index | PathLike | None,
        Stored(
            "From `index build`. By default the atlas and human GEO series are searched.",
            "INDEX",
            collection="indexes",
            tool=True,
        ),
    ] = None
    text: Annotated[str | None, Option("A title, an abstract or a few words.")] = None
    up: GeneList = None
    down: GeneList = None
    target: Annotated[
        Species | None,
        Option("The species to search: by default human, and any animal for a human query."),
    ] = None
    tissue: Annotated[str | None, Option("Only records that mention it.", "NAME")] = None
    top: Annotated[int, Option("How many hits to list.", least=1)] = 10
    opposite: Annotated[bool, Option("Find expression that runs against the query's.")] = False


@verb(Match)
def match(request: Match, context: Context) -> Result[pd.DataFrame]:
    """Find the experiments that resemble a text, an experiment or both.

    The columns are `id score text_score expression_score title` and what explains each hit.
    """
    options, text = request.opened_options(context), (request.text or "").strip()
    record, species, notes = _expression(request, options, context)
    if not (text or len(record.genes)):
        raise InputError("EMPTY_QUERY", "The query is empty; give text, an experiment or genes.")
    if request.opposite and not len(record.genes):
        raise InputError("OPPOSITE_OF_TEXT", "Only expression has an opposite; give some.")

    index = bundled_index() if request.index is None else context.index(request.index)
    target: Target = request.target or ("animal" if species == "human" else "human")
    if request.target is None and not len(index.candidates(target).records):
        message = f"The index has no {target} records, so its {species} ones were searched."
        notes.append(WarningNote("SAME_SPECIES", message))
        target = species
    genes = gene_table(options["genes"])
    hits = find_matches(
        index,
        text,
        record,
        genes,
        target=target,
        tissue=request.tissue,
        top=request.top,
        opposite=request.opposite,
    )
    hits.attrs["notes"][:0] = notes
    return Result(hits)


def _expression(
    request: Match, options: ExperimentOptions, context: Context
) -> tuple[Record, Species, list[str]]:
    """The query's experiment or lists of genes, its species, and the notes on reading it."""
    up, down = split_genes(request.up), split_genes(request.down)
    species = request.species or ("human" if request.target in ANIMALS else ANIMALS[0])
    if request.source is None:
        up, down = (down, up) if request.flip else (up, down)
        return Record("", species, genes=up + down, values=list_values(up, down)), species, []
    if up or down:
        raise InputError("TWO_PROFILES", "Give an experiment or lists of genes, not both.")
    record, notes = experiment_record("", context.experiment(request.source), **options)
    return record, record.species or species, notes
