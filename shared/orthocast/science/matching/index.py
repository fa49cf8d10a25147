"""The index. A record is encoded without regard to the others, so adding some refits nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.provenance import Provenance
from orthocast.science.arrays import Floats, Ints
from orthocast.science.dataset import ANIMALS, Species
from orthocast.science.genes import GeneTable
from orthocast.science.matching.candidates import Candidates
from orthocast.science.matching.lexicon import Lexicon
from orthocast.science.matching.records import Record, gather_profiles
from orthocast.science.matching.sparse import NamedMatrix
from orthocast.science.matching.words import count_terms
from orthocast.wording import listing

RECORD_COLUMNS = ["id", "species", "accession", "disease", "title"]
PAIR_COLUMNS = ["animal", "human"]
Target = Species | Literal["animal"]  # whose records are meant; "animal" is any of them

Encode = Callable[[Sequence[str]], Floats]
"""From texts to sentence vectors of length 1, with zeros for an empty text."""


@dataclass(frozen=True)
class Index:
    """`records`, `terms`, `topics`, `sentences` and `profiles` have a row per record."""

    records: pd.DataFrame  # RECORD_COLUMNS, with "" for what is not known
    terms: NamedMatrix  # counts
    topics: Floats
    sentences: Floats  # without an encoder, no columns
    profiles: NamedMatrix
    pairs: pd.DataFrame  # PAIR_COLUMNS: the ids of records that are known to match
    # Kept here, so that later records and queries are encoded as the first records were.
    lexicon: Lexicon
    provenance: Provenance
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        parts = (self.terms.matrix, self.topics, self.sentences, self.profiles.matrix)
        if (
            (list(self.records), list(self.pairs)) != (RECORD_COLUMNS, PAIR_COLUMNS)
            or any(part.ndim != 2 or part.shape[0] != len(self.records) for part in parts)
            or self.topics.shape[1] != self.lexicon.term_vectors.shape[1]
            or not (self.terms.names.is_unique and self.profiles.names.is_unique)
        ):
            raise ValueError("the parts of the index disagree")

    @property
    def uses_encoder(self) -> bool:
        return bool(self.sentences.shape[1])

    def extended(self, more: Self) -> Self:
        """This index with the records of `more`, which was encoded in the same way."""
        records = pd.concat([self.records, more.records], ignore_index=True)
        _require_distinct(records["id"])
        return replace(
            self,
            records=records,
            terms=self.terms.stack(more.terms),
            topics=np.concatenate([self.topics, more.topics]),
            sentences=np.concatenate([self.sentences, more.sentences]),
            profiles=self.profiles.stack(more.profiles),
        )

    def with_pairs(self, pairs: pd.DataFrame) -> Self:
        """This index with more known pairs, each of an animal record and a human one."""
        for side in PAIR_COLUMNS:
            ids = self.records["id"][self.records["species"].isin(species_in(side))]
            if len(absent := pairs[side][~pairs[side].isin(ids)].unique()):
                raise InputError(
                    "UNKNOWN_RECORD",
                    f"The pairs name {side} records that the index lacks: {listing(absent)}.",
                )
        joined = pd.concat([self.pairs, pairs[PAIR_COLUMNS]]).drop_duplicates(ignore_index=True)
        return replace(self, pairs=joined.astype("str"))

    def known_rows(self) -> Ints:
        """(2, pairs): the rows of the known pairs' animal and human records."""
        ids = pd.Index(self.records["id"])
        return np.array([ids.get_indexer(pd.Index(self.pairs[side])) for side in PAIR_COLUMNS])

    def select(self, rows: Ints) -> Candidates:
        return Candidates(
            self.records.take(rows),
            self.terms.take(rows),
            self.topics[rows],
            self.sentences[rows],
            self.profiles.take(rows),
            self.lexicon,
        )

    def candidates(self, target: Target) -> Candidates:
        """The records of `target` and those of no species, prepared once for every search."""
        if target not in self._prepared:
            rows = np.flatnonzero(self.records["species"].isin([*species_in(target), ""]))
            self._prepared[target] = self.select(rows)
        return self._prepared[target]

    @cached_property
    def _prepared(self) -> dict[Target, Candidates]:
        return {}

    def frame(self) -> pd.DataFrame:
        """The records, with the number of terms and genes that each has."""
        sizes = {"terms": np.diff(self.terms.starts), "genes": np.diff(self.profiles.starts)}
        table = self.records.assign(**sizes)
        table.attrs["notes"] = list(self.notes)
        return table


def species_in(target: str) -> tuple[str, ...]:
    return ANIMALS if target == "animal" else (target,)


def index_records(
    records: Sequence[Record], lexicon: Lexicon, genes: GeneTable, encode: Encode | None = None
) -> Index:
    table = pd.DataFrame(
        {name: [getattr(record, name) or "" for record in records] for name in RECORD_COLUMNS},
        dtype="str",
    )
    _require_distinct(table["id"])
    texts = [record.text for record in records]
    terms = count_terms(texts)
    return Index(
        records=table,
        terms=terms,
        topics=lexicon.topics(lexicon.weigh(terms), terms.names),
        sentences=encode(texts) if encode else np.empty((len(texts), 0), np.float32),
        profiles=gather_profiles(records, genes),
        pairs=pd.DataFrame(columns=PAIR_COLUMNS, dtype="str"),
        lexicon=lexicon,
        provenance=Provenance(ortholog_version=genes.version),
    )


def _require_distinct(ids: "pd.Series[str]") -> None:
    if len(repeated := ids[ids.duplicated()].unique()):
        raise InputError("REPEATED_RECORD", f"Records must have distinct ids: {listing(repeated)}.")
