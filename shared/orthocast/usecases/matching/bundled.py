"""What `match` searches without an index: the atlas, and groups of human GEO series."""

from functools import cache

from orthocast.artifacts import BUNDLED
from orthocast.formats.records import read_records
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.names import synonyms_of
from orthocast.science.matching.index import Index, index_records
from orthocast.science.matching.records import SIGNATURE_GENES, Record
from orthocast.usecases.atlas import bundled_atlas
from orthocast.usecases.genes import gene_table
from orthocast.usecases.matching.lexicon import bundled_lexicon

SERIES_PATH = BUNDLED / "series.jsonl.gz"  # from scripts/build_series.py


@cache
def bundled_index() -> Index:
    atlas = bundled_atlas()
    conditions = [_record(atlas, row) for row in range(len(atlas.conditions))]
    return index_records([*conditions, *read_records(SERIES_PATH)], bundled_lexicon(), gene_table())


def _record(atlas: Atlas, row: int) -> Record:
    disease, _, tissue, _, accessions, _ = atlas.condition(row)
    genes = atlas.consensus(row).head(SIGNATURE_GENES)
    return Record(
        f"atlas:{disease}",
        "human",
        accession=accessions,
        disease=disease,
        title=f"{disease.replace('_', ' ')}, {tissue}",
        summary=", ".join(synonyms_of(disease)),
        genes=genes["symbol"],
        values=genes["log2fc"].to_numpy(),
    )
