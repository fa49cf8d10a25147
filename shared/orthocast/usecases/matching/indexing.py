"""Building an index, adding to one, and opening one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, get_type_hints

import pandas as pd

from orthocast.artifacts.archive import Decoder, Kind
from orthocast.errors import InputError, PreconditionError
from orthocast.files import PathLike
from orthocast.formats.tables import Source
from orthocast.provenance import Provenance
from orthocast.runner import Runner
from orthocast.science.dataset import SPECIES
from orthocast.science.genes import GeneTable
from orthocast.science.matching.index import PAIR_COLUMNS, Encode, Index, index_records
from orthocast.usecases.matching.encoder import encode, encoder_digest
from orthocast.usecases.matching.lexicon import LEXICON, bundled_lexicon
from orthocast.usecases.matching.sources import IndexSource, gather
from orthocast.usecases.studies import read_pairs
from orthocast.wording import listing


def _upgrade(stored: dict[str, Any], decode: Decoder) -> Index:
    """Format 1 paired only mice."""
    hints = get_type_hints(Index)
    fields = {name: decode(item, hints[name]) for name, item in stored.items()}
    return Index(**fields | {"pairs": fields["pairs"].set_axis(PAIR_COLUMNS, axis="columns")})


INDEX = Kind("index", Index, version=2, migrations={1: _upgrade})


def index_sources(
    sources: Sequence[IndexSource],
    *,
    pairs: Source | None,
    earlier: Index | None,
    encoder: bool,
    table: GeneTable,
    runner: Runner,
) -> Index:
    """The result also holds the records of an `earlier` index, which are not encoded again."""
    gathered = [gather(source, table) for source in sources]
    records = [record for part in gathered for record in part.records]
    if not records:
        raise InputError("NO_RECORDS", "There are no records to index.")
    if earlier is None:
        lexicon = bundled_lexicon()
        inputs = {"lexicon": LEXICON.digest(lexicon)}
        inputs |= {"encoder": encoder_digest()} if encoder else {}
        encoding = partial(encode, lexicon=lexicon, runner=runner) if encoder else None
        index = index_records(records, lexicon, table, encoding)
    elif encoder and not earlier.uses_encoder:
        raise InputError("MIXED_ENCODERS", "The index to add to was built without the encoder.")
    else:
        inputs = earlier.provenance.inputs | {"base": INDEX.digest(earlier)}
        added = index_records(records, earlier.lexicon, table, encoder_of(earlier, runner))
        index = earlier.extended(added)
    index = with_known_pairs(index.with_pairs(pd.concat(part.pairs for part in gathered)), pairs)
    return replace(
        index,
        notes=(*(note for part in gathered for note in part.notes), *_summary(index)),
        provenance=Provenance(inputs, ortholog_version=table.version),
    )


def open_index(source: Index | PathLike) -> Index:
    """The last file that was opened stays in memory until it changes, so queries stay warm."""
    if isinstance(source, Index) or not Path(source).is_file():
        return INDEX.resolve(source)
    status = Path(source).stat()
    return _load(Path(source).resolve(), (status.st_ino, status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=1)
def _load(path: Path, stamp: tuple[int, ...]) -> Index:
    """`stamp` is only the cache's key, which changes with the file."""
    return INDEX.load(path)


def with_known_pairs(index: Index, pairs: Source | None) -> Index:
    return index if pairs is None else index.with_pairs(read_pairs(pairs))


def encoder_of(index: Index, runner: Runner) -> Encode | None:
    """What encodes further text as the index's was encoded, if it has sentence vectors."""
    if not index.uses_encoder:
        return None
    if index.provenance.inputs.get("encoder") != encoder_digest():
        raise PreconditionError(
            "MIXED_ENCODERS", "The index was built with another sentence encoder; build it again."
        )
    return partial(encode, lexicon=index.lexicon, runner=runner)


def _summary(index: Index) -> list[str]:
    records = index.frame()
    species, text, genes = records["species"], records["terms"] > 0, records["genes"] > 0
    counts = [f"{n:,} {one}" for one in SPECIES if (n := (species == one).sum())]
    notes = [
        f"The index has {len(records):,} records ({listing(counts) or 'of no species'}): "
        f"{text.sum():,} with text, {genes.sum():,} with expression, "
        f"and {len(index.pairs):,} known pairs."
    ]
    if unknown := (species == "").sum():
        notes.append(f"Records without a species ({unknown:,}) are searched for either target.")
    if empty := (~text & ~genes).sum():
        notes.append(f"Records without text or genes ({empty:,}) will never match.")
    return notes
