"""The main job on a simulated experiment, so that it can be tried with no data at hand."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from orthocast.files import PathLike, replacing
from orthocast.formats.datasets import read_dataset
from orthocast.formats.writing import write_table
from orthocast.science.arrays import Floats, Mask
from orthocast.science.dataset import Dataset
from orthocast.science.genes.table import ortholog_pairs
from orthocast.usecases.genes import gene_table

DEMO_TISSUE = "colon"
DEMO_NOTE = "This experiment is simulated: RNA-seq counts of mouse colitis, five against five."

_ANIMALS = 5
# Gene families, by the start of their symbols, and their mean log2 fold change.
_FAMILIES = {
    r"S100a[89]|Lcn2|Saa\d|Reg3|Nos2|Il1b|Il6$|Tnf$|Socs3|Timp1": 3.5,
    r"Cxcl|Ccl\d|Mmp\d|Ifit|Gbp\d|Oas|Fcgr|Clec4|Ncf\d": 1.8,
    r"Col\d|Cd\d\d$|Itg|Il\d+r|Psmb|Mcm\d|Stat\d": 0.8,
    r"Nduf|Cox\d|Atp5|Uqcr|Acad|Slc25": -0.6,
    r"Cyp[234]|Ugt|Aqp|Car\d|Slc26|Hmgcs2|Sult": -1.6,
}
_GENE_SETS = {
    "ABC transporters": r"Abc[a-g]\d",
    "Cadherins": r"Cdh\d",
    "Chemokines": r"Cxcl\d|Ccl\d",
    "Claudins": r"Cldn\d",
    "Collagens": r"Col\d",
    "Complex I": r"Nduf",
    "Cytochromes P450": r"Cyp\d",
    "Homeobox genes": r"Hox[a-d]\d",
    "Integrins": r"Itg[ab]",
    "Interleukin receptors": r"Il\d+r",
    "Kinesins": r"Kif\d",
    "Matrix metalloproteinases": r"Mmp\d",
    "Mitochondrial carriers": r"Slc25",
    "Proteasome": r"Psm[a-e]\d",
    "Ribosome": r"Rp[ls]\d+a?$",
}


def demo_dataset() -> Dataset:
    """The experiment, labelled so that all that is made from it says that it is simulated."""
    dataset = read_dataset(demo_experiment())
    return replace(dataset, title="Simulated mouse colitis", summary=DEMO_NOTE, notes=(DEMO_NOTE,))


def demo_experiment() -> pd.DataFrame:
    """Negative-binomial counts, genes by samples; the same every time."""
    rng, level, colitis = _colon()
    return _counts(rng, level, {"c_water": 0 * colitis, "d_dss": colitis})


def write_demo_inputs(folder: PathLike) -> None:
    """The files of docs/tutorial.md."""
    rng, level, colitis = _colon()
    orthologs = _mouse_orthologs()
    unrelated = 0.25 * rng.standard_t(6, len(level))
    groups = {
        "vehicle": colitis,
        "drug_a": 0.3 * colitis,
        "drug_b": colitis + unrelated,
        "drug_c": colitis,
        "healthy": 0 * colitis,
    }
    treatments = _counts(rng, level, groups)
    cohorts = {
        name: 0.5 * colitis + rng.normal(0, 0.3, len(level)) for name in ("patients", "patients_2")
    }
    tables = {
        "colitis": demo_experiment().reset_index(),
        "treatments": treatments.reset_index(),
        "samples": pd.DataFrame(
            {"sample": treatments.columns, "treatment": np.repeat(list(groups), _ANIMALS)}
        ),
        "studies": pd.DataFrame(
            {
                "file": [f"simulated_{name}.tsv" for name in ("colitis", *cohorts)],
                "species": ["mouse", "human", "human"],
                "disease": "simulated colitis",
                "tissue": DEMO_TISSUE,
            }
        ),
    }
    for name, log2fc in cohorts.items():
        results = {"gene": orthologs["human_symbol"], "log2fc": log2fc, "stat": 5 * log2fc}
        tables[name] = pd.DataFrame(results).round(3)
    for name, table in tables.items():
        write_table(table, Path(folder, f"simulated_{name}.tsv"))
    with replacing(Path(folder, "families.gmt")) as stream:
        for name, family in _GENE_SETS.items():
            genes = orthologs["human_symbol"][_members(family)]
            line = "\t".join([name, "a gene family, by its symbols", *genes])
            stream.write(f"{line}\n".encode())


def _mouse_orthologs() -> pd.DataFrame:
    return ortholog_pairs(gene_table().orthologs, "mouse")


def _members(family: str) -> Mask:
    return _mouse_orthologs()["mouse_symbol"].str.match(f"(?:{family})").to_numpy(bool)


def _colon() -> tuple[np.random.Generator, Floats, Floats]:
    """A generator, and each gene's log2 level and log2 fold change in colitis."""
    rng = np.random.default_rng(2018)
    genes = len(_mouse_orthologs())
    level, change = rng.normal(7, 2.5, genes), 0.25 * rng.standard_t(6, genes)
    for family, log2fc in _FAMILIES.items():
        members = _members(family)
        change[members] += log2fc * rng.uniform(0.4, 1.4, members.sum())
    return rng, level, change


def _counts(rng: np.random.Generator, level: Floats, changes: dict[str, Floats]) -> pd.DataFrame:
    """`changes` has each group's log2 fold changes from `level`."""
    change = np.column_stack(list(changes.values())).repeat(_ANIMALS, axis=1)
    means = rng.uniform(0.7, 1.3, change.shape[1]) * 2 ** (level[:, None] + change)
    counts = rng.poisson(means * rng.gamma(20, 1 / 20, means.shape))
    samples = [f"{group}_{n + 1}" for group in changes for n in range(_ANIMALS)]
    genes = pd.Index(_mouse_orthologs()["mouse_symbol"], name="gene")
    return pd.DataFrame(counts, index=genes, columns=samples)
