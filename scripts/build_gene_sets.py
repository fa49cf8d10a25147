"""Rebuild the bundled gene sets and cell markers from MSigDB 7.5.1, as msigdbr holds it.

micromamba create -y -p msigdb -c conda-forge --no-deps r-msigdbr=7.5.1
python -m scripts.build_gene_sets msigdb/lib/R/library/msigdbr \\
        ../shared/data/cells/human_celltype_means_cpm.tsv.gz

The second file has the mean expression of cell groups in single-cell atlases, from NanoString's
CellProfileLibrary. No marker rests on one of those atlases alone.
"""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from orthocast.artifacts import BUNDLED
from orthocast.science.pathways.sets import MIN_GENES
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import COLLECTION, Collection
from orthocast.usecases.markers import MARKERS
from scripts.build_gene_table import read_internal_frame

CELL_TYPES = tomllib.loads(Path(__file__).with_name("cell_types.toml").read_text())
MARKERS_PER_TYPE = 40, 100  # those that only one study lists fill up to the first number
LEAST_SCORE = 0.1
SIGNATURE_GENES = 400
HOUSEKEEPING_CPM = 20  # in the median cell group
# KEGG and BioCarta restrict commercial use, and must never be added.
CATEGORIES = {"hallmark": "H", "reactome": "CP:REACTOME", "go": "GO:BP"}


def read_msigdb(package: Path) -> pd.DataFrame:
    """`name category entrez`, a row for each gene of each set."""
    sets, members, genes = (
        read_internal_frame(package, f"msigdbr_{name}")
        for name in ("genesets", "geneset_genes", "genes")
    )
    sets["category"] = sets["gs_subcat"].where(sets["gs_subcat"] != "", sets["gs_cat"])
    sets = sets.loc[sets["category"].isin([*CATEGORIES.values(), "C8"])]
    table = sets[["gs_id", "gs_name", "category"]].merge(members).merge(genes)
    table = table.rename(columns={"gs_name": "name", "human_entrez_gene": "entrez"})
    types = {"name": "str", "category": "str", "entrez": "int32"}
    return table[list(types)].astype(types).drop_duplicates()


def profile_signatures(cpm: pd.DataFrame) -> pd.DataFrame:
    """(genes, cell groups): whether a gene is among those that most set the group apart.

    It must be near its highest in the group's own dataset, and far above most other groups.
    """
    highest = cpm.T.groupby(cpm.columns.str.split(":").str[0]).transform("max").T
    excess = cpm.div(cpm.quantile(0.8, axis=1) + 5, axis=0).where(cpm >= highest / 3)
    listed = (excess > 3) & (excess.rank(ascending=False) <= SIGNATURE_GENES)
    return listed.set_axis(cpm.columns.str.upper().str.replace(" ", "_"), axis=1)


def tissue_markers(
    signatures: pd.DataFrame, housekeeping: "pd.Series[bool]", tissue: str
) -> Iterator[pd.DataFrame]:
    """`tissue name entrez` for each cell type of a tissue, with no gene in two of them.

    A gene scores its support as a marker of the type, less its support for the tissue's next type,
    less a penalty for the other signatures that list it.
    """
    present = {n: cell for n, cell in CELL_TYPES.items() if tissue in cell.get("tissues", [tissue])}
    patterns = {name: cell["sets"] for name, cell in present.items()}
    for name, cell in present.items():
        if "instead_of" in cell:
            patterns[name] += "|" + patterns.pop(cell["instead_of"])
    own = {name: signatures.filter(regex=pattern) for name, pattern in patterns.items()}
    votes = {name: study_votes(sets) for name, sets in own.items()}
    support = pd.DataFrame({name: vote.mean(axis=1) for name, vote in votes.items()})
    listings = signatures.sum(axis=1)
    for name, vote in votes.items():
        elsewhere = (listings - own[name].sum(axis=1)) / signatures.shape[1]
        score = support[name] - support.drop(columns=name).max(axis=1) - 4 * elsewhere
        confirmed = (vote > 0).sum(axis=1) >= 2
        from_msigdb = own[name].filter(regex="^[^:]*$").any(axis=1)
        score = score[(score >= LEAST_SCORE) & ~housekeeping & (confirmed | from_msigdb)]
        count = confirmed[score.index].sum().clip(*MARKERS_PER_TYPE)
        markers = (score + confirmed).dropna().nlargest(count).index
        yield pd.DataFrame({"tissue": tissue, "name": name, "entrez": markers})


def study_votes(signatures: pd.DataFrame) -> pd.DataFrame:
    """(genes, studies), as one study may split a type into many clusters."""
    studies = signatures.columns.str.split("[_:]").str[0]
    return signatures.T.groupby(studies).mean().T ** 0.5


def save(name: str, table: pd.DataFrame) -> None:
    """`table` has `entrez`, and the columns that tell its sets apart."""
    keys = list(table.columns.drop("entrez"))
    table = table[table.groupby(keys).transform("size") >= MIN_GENES]
    table = table.sort_values([*keys, "entrez"], ignore_index=True)
    sets = table.groupby(keys, as_index=False).size()
    COLLECTION.save(
        Collection(pd.DataFrame(sets), table[["entrez"]]), BUNDLED / f"{name}.orthocast"
    )
    print(f"{name}: {len(sets):,} sets")


def main(package: Path, profiles: Path) -> None:
    msigdb = read_msigdb(package)
    for name, category in CATEGORIES.items():
        save(name, msigdb.loc[msigdb["category"] == category, ["name", "entrez"]])
    cells = msigdb[msigdb["category"] == "C8"]
    genes = gene_table().orthologs.set_index("human_symbol")["human_entrez"]
    cpm = pd.read_csv(profiles, sep="\t", index_col=0).reindex(genes.index).set_axis(genes)
    listed = cells.groupby(["entrez", "name"]).size().unstack().reindex(genes).notna()
    signatures = listed.join(profile_signatures(cpm))
    # A true marker can be so abundant that it leaks into every group's droplets.
    usual = cpm.median(axis=1)
    housekeeping = (usual > HOUSEKEEPING_CPM) & (cpm.max(axis=1) < 30 * usual)
    tissues = sorted(
        {tissue for cell in CELL_TYPES.values() for tissue in cell.get("tissues", [""])}
    )
    save(
        MARKERS,
        pd.concat(part for t in tissues for part in tissue_markers(signatures, housekeeping, t)),
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
