"""Speed and memory of matching: a text query, an index, and a round of co-training.

python -m benchmarks.matching
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import (
    DATA,
    IMPORT_PANDAS,
    ORTHOCAST,
    best_seconds,
    peak_megabytes,
    print_header,
    print_row,
    process_seconds,
)
from orthocast.runner import EVERY_CORE, one_blas_thread
from orthocast.science.matching import metric
from orthocast.science.matching.cotraining import Views, rounds
from orthocast.science.matching.lsa import MAX_DIMENSIONS, Lsa
from orthocast.science.matching.sparse import unit_rows
from orthocast.usecases.matching import INDEX

ABSTRACTS = DATA / "matching" / "abstracts.jsonl.gz"
MOUSE, HUMAN, KNOWN = 3116, 3715, 138  # the paper's sizes
CONDITIONS = 100


def simulated_rounds(scale: int):
    """Rounds on simulated records, whose two views both reflect one of 100 conditions."""
    random = np.random.default_rng(0)
    conditions = [np.arange(size * scale) % CONDITIONS for size in (MOUSE, HUMAN)]

    def noisy(width):
        centres = random.standard_normal((CONDITIONS, width), np.float32)
        return (
            centres[c] + random.standard_normal((len(c), width), np.float32) for c in conditions
        )

    a, b = map(metric.rank_genes, noisy(metric.GENES))
    lsa = Lsa.of(*map(unit_rows, noisy(MAX_DIMENSIONS)))
    views = Views(lsa, a, b, metric.all_pair_counts(a, b))
    steps = rounds(views, np.tile(np.arange(KNOWN), (2, 1)), runner=EVERY_CORE)
    next(steps)  # from the known pairs alone
    return steps


def cotraining() -> None:
    a, b = np.ones((MOUSE, metric.GENES), np.float32), np.ones((metric.GENES, HUMAN), np.float32)
    product = best_seconds(lambda: a @ b)
    with one_blas_thread():
        seconds = min(best_seconds(partial(next, simulated_rounds(1)), 1) for _ in range(3))
    print_header("simulated co-training", "round, s", "one float32 product, s", "ratio")
    print_row(f"{HUMAN:,} by {MOUSE:,}", seconds, product, seconds / product)
    print_header("simulated co-training", "pairs", "peak of the process, MB")
    for scale in (1, 10):
        code = f"from benchmarks.matching import simulated_rounds; next(simulated_rounds({scale}))"
        size = f"{HUMAN * scale:,} by {MOUSE * scale:,}"
        print_row(
            size, f"{HUMAN * MOUSE * scale**2:,}", peak_megabytes([sys.executable, "-c", code])
        )


def text_search() -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_similarity, linear_kernel

    def read_texts():
        abstracts = pd.read_json(ABSTRACTS, lines=True)
        return abstracts["title"] + ". " + abstracts["summary"]

    texts, peer = read_texts(), TfidfVectorizer(stop_words="english", dtype=np.float32)
    corpus, queries = peer.fit_transform(texts), texts.sample(20, random_state=0).tolist()
    # Without species, every one of the abstracts is searched, as the peer searches them.
    index = orthocast.build_index(pd.read_json(ABSTRACTS, lines=True).drop(columns="species"))

    def per_query(search):
        return 1000 * best_seconds(lambda: [search(query) for query in queries], 3) / len(queries)

    print_header(f"{len(texts):,} abstracts", "Orthocast, ms", "scikit-learn, ms", "speed-up")
    ours = per_query(lambda query: orthocast.match(index=index, text=query))
    for kernel in (cosine_similarity, linear_kernel):
        theirs = per_query(lambda query, kernel=kernel: kernel(peer.transform([query]), corpus))
        print_row(f"warm query, against {kernel.__name__}", ours, theirs, theirs / ours)
    ours = 1000 * best_seconds(lambda: orthocast.build_index(ABSTRACTS), 2)
    theirs = 1000 * best_seconds(lambda: peer.fit_transform(read_texts()), 2)
    print_row("read and index", ours, theirs, theirs / ours)

    with tempfile.TemporaryDirectory() as folder:
        INDEX.save(index, path := Path(folder, "index"))
        ours = process_seconds([ORTHOCAST, "match", "--index", path, "--text", queries[0]], 3)
    floor = process_seconds(IMPORT_PANDAS, 3)
    print_header("whole process", "orthocast match, s", "import pandas, s", "ratio")
    print_row(f"{len(texts):,} abstracts", ours, floor, ours / floor)


if __name__ == "__main__":
    text_search()
    cotraining()
