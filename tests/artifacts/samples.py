"""Writes a server's store with one simulated artifact of every kind, for later releases to open.

`python -m tests.artifacts.samples` adds that of this release to `stored/`.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import orthocast
from orthocast.science.atlas.growth import empty_atlas
from orthocast.science.genes.building import build_gene_table
from orthocast.science.matching.index import index_records
from orthocast.science.matching.lexicon import Lexicon
from orthocast.science.matching.records import Record
from tests import lineages
from tests.servers import ADMIN_KEY, server_in_process

STORED = Path(__file__).with_name("stored")
PROJECT = "sample"
GENES = np.arange(1, 3001)


def simulated_genes():
    columns = {}
    for species, offset, stem in ("mouse", 0, "Simm"), ("human", 10_000, "SIMH"):
        columns |= {
            f"{species}_entrez": GENES + offset,
            f"{species}_symbol": [f"{stem}{number}" for number in GENES],
            f"{species}_ensembl": None,
        }
    return build_gene_table(pd.DataFrame(columns), source="simulated")


def simulated_matrix(genes, species, seed):
    """Blocks of genes are alike, so that the sample compresses."""
    noise = np.random.default_rng(seed).normal(size=(60, 6))
    response = np.random.default_rng(0).normal(size=(60, 1)) * np.repeat([0, 3], 3)
    values = (10 + response + noise).round(1).repeat(len(GENES) // 60, axis=0)
    samples = [f"{group}_{number}" for group in "cd" for number in (1, 2, 3)]
    return pd.DataFrame(values, genes.orthologs[f"{species}_symbol"].rename("gene"), samples)


def simulated_compendium(genes, folder):
    rows = []
    for seed, species in enumerate(["mouse", "human"] * 4, 1):
        simulated_matrix(genes, species, seed).to_csv(folder / f"{seed}.csv")
        rows.append((f"{seed}.csv", species, f"disease{(seed + 1) // 2}", "gut", seed))
    studies = pd.DataFrame(rows, columns=["file", "species", "disease", "tissue", "id"])
    studies.to_csv(folder / "studies.csv", index=False)
    return orthocast.build_compendium(folder / "studies.csv", genes=genes)


def simulated_index(genes):
    words, vectors = ["colon", "liver"], 100 * np.eye(2, dtype=np.int8)
    terms = pd.DataFrame({"term": words, "word": words, "weight": 1.0})
    names = pd.DataFrame({"name": ["SIMH1", "SIMH2"]})
    lexicon = Lexicon(terms, vectors, 1.0, names, vectors, genes.provenance)
    records = [
        Record(word, "human", title=f"Simulated {word}", genes=["SIMH1"], values=np.ones(1))
        for word in words
    ]
    return index_records(records, lexicon, genes)


def fill(client, folder):
    genes = simulated_genes()
    compendium = simulated_compendium(genes, folder)
    client.set_alias("production", client.train(compendium))
    client.evaluate(compendium, full=True)
    mouse = simulated_matrix(genes, "mouse", 9)
    client.labelled(sample="S-1").predict(mouse, model="production", tissue="gut", genes=genes)
    client.lineage(lineages.tissue(genes=240, samples=6).round(1), lineages.standards(range(20)))
    orthocast.save(simulated_index(genes), folder / "index")
    client.upload(folder / "index")
    studies = folder / "studies.csv"
    orthocast.save(
        orthocast.build_atlas(studies, base=empty_atlas(), genes=genes), folder / "atlas"
    )
    client.upload(folder / "atlas")
    mice = pd.DataFrame({"id": ["mice"], "species": "mouse", "title": "Simulated colon"})
    client.suggest_pairs(index=client.build_index(mice, base=folder / "index", genes=genes))
    client.create_key("reader")


def main():
    target = STORED / f"{orthocast.__version__}.tar.xz"
    if target.exists():
        raise SystemExit(f"{target} is there already.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with server_in_process(folder, admin_key=ADMIN_KEY) as server:
            fill(server.client(project=PROJECT), folder)
        shutil.make_archive(str(STORED / orthocast.__version__), "xztar", folder / "store")


if __name__ == "__main__":
    main()
