"""Genes as people paste them, from a spreadsheet, a script or a paper."""

import re

import numpy as np
import pandas as pd

from orthocast.science.arrays import Ints
from orthocast.science.dataset import Species
from orthocast.science.genes import GeneTable, lookup, ortholog_positions
from orthocast.science.genes.table import UNKNOWN
from orthocast.usecases.effects import Names, split_names

_NAME = re.compile(r"[^\s,;\"'“”‘’\[\]]+")
_GREEK = {"α|-alpha$": "a", "β|-beta$": "b", "γ|-gamma$": "g"}
# Proteins that papers name otherwise than their human gene; model-labelled.
_PROTEINS = {
    "ANP": "NPPA", "ASMA": "ACTA2", "BNP": "NPPB", "COX1": "PTGS1", "COX2": "PTGS2",
    "ENOS": "NOS3", "FXR": "NR1H4", "HER2": "ERBB2", "IBA1": "AIF1", "IL8": "CXCL8",
    "INOS": "NOS2", "KI67": "MKI67", "KIM1": "HAVCR1", "MCP1": "CCL2", "NGAL": "LCN2",
    "NRF2": "NFE2L2", "P16": "CDKN2A", "P21": "CDKN1A", "P53": "TP53", "PAI1": "SERPINE1",
    "PD1": "PDCD1", "PDL1": "CD274", "TGFB": "TGFB1", "TL1A": "TNFSF15", "TNFA": "TNF",
    "VEGF": "VEGFA",
}  # fmt: skip


def split_genes(pasted: Names | None) -> tuple[str, ...]:
    return tuple(name for part in split_names(pasted) for name in _NAME.findall(part))


def listed_pairs(names: list[str], genes: GeneTable, animal: Species) -> pd.DataFrame:
    """`name animal human`. A name in capitals is first read as human, and any other as the
    animal's; one that only a third species has stands for its orthologs."""
    found = np.array([lookup(names, genes, one) for one in genes.species])
    respelt = np.array([lookup([*map(_as_symbol, names)], genes, one) for one in genes.species])
    found = np.where((found != UNKNOWN).any(axis=0), found, respelt)
    by_species = dict(zip(genes.species, found, strict=True))
    own, human = by_species.pop(animal), by_species.pop("human")
    for third, entrez in by_species.items():
        is_known = (own != UNKNOWN) | (human != UNKNOWN)
        human = np.where(is_known, human, partners(entrez, genes, third, "human"))
    is_human = np.where([name.isupper() for name in names], human != UNKNOWN, own == UNKNOWN)
    pairs = {
        "name": names,
        "animal": np.where(is_human, partners(human, genes, "human", animal), own),
        "human": np.where(is_human, human, partners(own, genes, animal, "human")),
    }
    return pd.DataFrame(pairs)


def partners(entrez: Ints, genes: GeneTable, species: Species, other: Species) -> Ints:
    rows = ortholog_positions(genes.orthologs, entrez, species)
    return np.where(rows >= 0, genes.orthologs[f"{other}_entrez"].to_numpy()[rows], UNKNOWN)


def _as_symbol(protein: str) -> str:
    """IL-1β is the product of IL1B."""
    for spelt, letter in _GREEK.items():
        protein = re.sub(spelt, letter, protein, flags=re.IGNORECASE)
    symbol = protein.replace("-", "").upper()
    return _PROTEINS.get(symbol, symbol)
