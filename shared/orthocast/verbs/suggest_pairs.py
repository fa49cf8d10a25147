"""The verb `suggest_pairs`."""

from dataclasses import dataclass
from typing import Annotated, Literal

import pandas as pd

from orthocast.limits import Limit
from orthocast.provenance import Provenance
from orthocast.runner import EVERY_CORE, one_blas_thread
from orthocast.science.matching.suggestions import suggest_by_cotraining, suggest_by_default_score
from orthocast.usecases.matching.indexing import with_known_pairs
from orthocast.usecases.matching.stored import SUGGESTIONS, Suggestions
from orthocast.verbs.build_index import KnownPairs
from orthocast.verbs.context import Context
from orthocast.verbs.options import Option
from orthocast.verbs.request import Request
from orthocast.verbs.result import Result
from orthocast.verbs.shared_options import IndexOption, RunnerOption
from orthocast.verbs.verb import verb

SUGGESTED_PAIRS = Limit("ORTHOCAST_MAX_SUGGESTED_PAIRS", 100_000, "pairs to suggest")


@dataclass(frozen=True, kw_only=True)
class SuggestPairs(Request):
    index: IndexOption
    pairs: KnownPairs = None
    method: Annotated[
        Literal["default", "cotraining"],
        Option("The score of `match`, or the paper's co-training on known pairs."),
    ] = "default"
    top: Annotated[int, Option("How many pairs to list.", least=1)] = 100
    runner: RunnerOption = EVERY_CORE


@verb(SuggestPairs)
def suggest_pairs(request: SuggestPairs, context: Context) -> Result[pd.DataFrame]:
    """List new animal-human pairs, best first, in the form that a compendium is built with.

    The index's known pairs and `pairs` are left out, and are what co-training learns from.
    """
    SUGGESTED_PAIRS.check(request.top)
    suggest = suggest_by_cotraining if request.method == "cotraining" else suggest_by_default_score

    def make() -> Suggestions:
        index = with_known_pairs(context.index(request.index), request.pairs)
        with one_blas_thread():
            table = suggest(index, top=request.top, runner=context.runner(request.runner))
        made_by = Provenance(parameters={"method": request.method, "top": request.top})
        return Suggestions(table, tuple(table.attrs.pop("notes", ())), made_by)

    return Result(context.keep(SUGGESTIONS, make).frame())
