"""Simulated records to index: a few diseases, each with its own words and its own genes."""

import numpy as np
import pandas as pd

from tests.experiments import undisputed

TEXTS = {
    "colitis": "Colon biopsies in ulcerative colitis",
    "fibrosis": "Lung tissue in idiopathic pulmonary fibrosis",
    "dystrophy": "Skeletal muscle in Duchenne muscular dystrophy",
    "alzheimer": "Hippocampus in Alzheimer disease",
}


def orthologs(size=900):
    return undisputed().iloc[100 : 100 + size]


def responses():
    random = np.random.default_rng(0)
    return {disease: random.standard_normal(len(orthologs())) for disease in TEXTS}


def simulated_records(copies=3):
    """Ids read `species-disease-copy`. A profile is its disease's response plus as much noise."""
    random, rows = np.random.default_rng(1), []
    for species in ("mouse", "human"):
        symbols = orthologs()[f"{species}_symbol"]
        for disease, response in responses().items():
            for copy in range(copies):
                values = response + random.standard_normal(len(response))
                rows.append(
                    {
                        "id": f"{species}-{disease}-{copy}",
                        "species": species,
                        "title": TEXTS[disease],
                        "summary": f"Gene expression was measured in cohort{copy}.",
                        "profile": dict(zip(symbols, values.tolist(), strict=True)),
                    }
                )
    return pd.DataFrame(rows)


def result_table(disease, species="mouse"):
    values = responses()[disease]
    genes = orthologs()[f"{species}_entrez"].astype(str).to_numpy()
    return pd.DataFrame({"gene": genes, "log2fc": values / 2, "stat": values})


def gene_lists(disease, size=60):
    symbols = orthologs()["mouse_symbol"].to_numpy()[np.argsort(responses()[disease])]
    return {"up": list(symbols[-size:]), "down": list(symbols[:size])}


def first_pairs():
    return pd.DataFrame({side: [f"{side}-{d}-0" for d in TEXTS] for side in ("mouse", "human")})


def diseases(ids):
    return [name.split("-")[1] for name in ids]
