"""The experiments in an index that resemble a text, an experiment or both."""

import pandas as pd

from orthocast.errors import InputError
from orthocast.runner import ONE_THREAD
from orthocast.science.genes import GeneTable
from orthocast.science.matching.index import Index, Target
from orthocast.science.matching.records import Record, gather_profiles
from orthocast.science.matching.search import expression_query, in_tissue, search, text_query
from orthocast.usecases.matching.indexing import encoder_of
from orthocast.usecases.matching.links import links


def find_matches(
    index: Index,
    text: str,
    expression: Record,
    genes: GeneTable,
    *,
    target: Target,
    top: int,
    tissue: str | None = None,
    opposite: bool = False,
) -> pd.DataFrame:
    """Either `text` or `expression` may be empty."""
    candidates = index.candidates(target)
    if not len(candidates.records):
        raise InputError("NO_TARGET_RECORDS", f"The index has no {target} records.")
    words = text_query(candidates, text, encoder_of(index, ONE_THREAD)) if text else None
    signature = None
    if len(expression.genes):
        signature = expression_query(candidates, gather_profiles([expression], genes))
    among = in_tissue(candidates, tissue) if tissue else True
    hits = search(candidates, words, signature, top=top, opposite=opposite, among=among)
    hits["link"] = pd.array([" ".join(links(text)) for text in hits["accession"]], dtype="str")
    hits.attrs["notes"] = words.notes if words else []
    return hits
