"""Rebuild the bundled groups of human GEO series, which `match` searches by default.

python scripts/build_series.py ../shared/data/matching

A group keeps its accessions, and only the words and genes that at least two of its series share.
"""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from orthocast.formats.records import read_records
from orthocast.science.arrays import Floats, Ints
from orthocast.science.matching.lexicon import Lexicon
from orthocast.science.matching.records import Record
from orthocast.science.matching.search import MIN_SHARED_GENES
from orthocast.science.matching.sparse import rows_holding
from orthocast.science.matching.words import count_terms
from orthocast.usecases.matching.bundled import SERIES_PATH
from orthocast.usecases.matching.lexicon import bundled_lexicon

OPENING = 150  # characters; the series of one study repeat its summary with small changes
TITLE_WORDS = 8
GROUP = 5
MIN_COSINE = 0.6
NEIGHBOURS = 30
WORDS = 24
BLOCK = 512


def similar_groups(topics: Floats) -> Iterator[Ints]:
    """Disjoint groups of two to GROUP rows, each near its first. The closest are made first."""
    neighbours, cosines = [], []
    for start in range(0, len(topics), BLOCK):
        block = topics[start : start + BLOCK] @ topics.T
        nearest = np.argpartition(-block, NEIGHBOURS)[:, :NEIGHBOURS]
        neighbours.extend(nearest)
        cosines.extend(np.take_along_axis(block, nearest, axis=1))
    free = np.ones(len(topics), bool)
    for row in np.argsort(-np.sort(cosines)[:, -GROUP:].mean(axis=1), kind="stable"):
        order = np.argsort(-cosines[row], kind="stable")
        near = neighbours[row][order][cosines[row][order] >= MIN_COSINE]
        if free[row] and len(group := near[free[near]][:GROUP]) > 1:
            free[group] = False
            yield group


def shared_words(texts: Sequence[str], lexicon: Lexicon) -> list[str]:
    """The most telling words that two of the texts, and a third of them, have."""
    counts = count_terms(texts)
    holding, places = rows_holding(counts.matrix), lexicon.places(counts.names)
    shared = np.flatnonzero((holding >= max(2, len(texts) / 3)) & (places >= 0))
    weights = (lexicon.weights(counts.names) * holding)[shared]
    best = shared[np.argsort(-weights, kind="stable")[:WORDS]]
    words: list[str] = lexicon.terms["word"].take(places[best]).tolist()
    return words


def independent(records: Sequence[Record]) -> list[Record]:
    """The first human record of each accession, and of each summary."""
    table = pd.DataFrame([(r.accession, r.summary[:OPENING], r.species) for r in records])
    table = table[table[2] == "human"].drop_duplicates(0).drop_duplicates(1)
    return [records[row] for row in table.index]


def pooled(group: Sequence[Record], lexicon: Lexicon, disease: str = "") -> dict[str, Any]:
    words = [disease] * bool(disease) + shared_words([record.text for record in group], lexicon)
    votes: Counter[str] = Counter()
    for record in group:
        votes.update(
            dict(zip(record.genes, np.sign(record.values).astype(int).tolist(), strict=True))
        )
    profile = {gene: count for gene, count in sorted(votes.items()) if abs(count) > 1}
    return {
        "species": "human",
        "accession": ", ".join(sorted(record.accession for record in group)),
        "title": ", ".join(words[:TITLE_WORDS]),
        "summary": " ".join(words[TITLE_WORDS:]),
    } | ({"profile": profile} if len(profile) >= MIN_SHARED_GENES else {})


def main(folder: Path) -> None:
    lexicon = bundled_lexicon()
    labels = pd.read_csv(folder / "labels.tsv", sep="\t", index_col="id")["label"]
    signatures = {record.id: record for record in read_records(folder / "signatures.jsonl.gz")}
    groups = []
    for label, own in labels.groupby(labels):
        if len(group := independent([signatures[name] for name in own.index])) > 1:
            groups.append(pooled(group, lexicon, str(label)))

    series = independent(read_records(folder / "abstracts.jsonl.gz"))
    terms = count_terms([record.text for record in series])
    for rows in similar_groups(lexicon.topics(lexicon.weigh(terms), terms.names)):
        if (one := pooled([series[row] for row in rows], lexicon))["summary"]:
            groups.append(one)
    lines = (json.dumps({"id": f"series:{n}", **one}) for n, one in enumerate(groups, 1))
    SERIES_PATH.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    print(
        f"{len(groups):,} groups of {sum(g['accession'].count(',') + 1 for g in groups):,} series"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
