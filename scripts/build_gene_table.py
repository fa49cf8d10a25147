"""Rebuild the bundled gene table from two R packages.

babelgene gives the genes of 2022, with their orthologs by HCOP, by MGI and by the Alliance of
Genome Resources. An early msigdbr adds the symbols of 2018, which many published matrices use.

    micromamba create -y -p new -c conda-forge --no-deps r-babelgene=22.9
    micromamba create -y -p old -c conda-forge --no-deps r-msigdbr=6.2.1
    python scripts/build_gene_table.py {new,old}/lib/R/library/*
"""

import lzma
import sys
import warnings
from pathlib import Path

import pandas as pd
import rdata

from orthocast.formats.gene_tables import GENES, GENES_PATH
from orthocast.formats.organisms import TAXA, species_named
from orthocast.formats.orthologs import votes
from orthocast.science.dataset import ANIMALS, Species
from orthocast.science.genes.building import CONFIRMED, MIN_SUPPORT, build_gene_table

ALLIANCE_VOTES = 6  # more than all other curators together
PAIR = ["entrez", "human_entrez"]
COLUMNS = ["entrez", "symbol", "ensembl"]


def read_internal_frame(package: Path, name: str) -> pd.DataFrame:
    """One object of a package's lazy-load database: five bytes of header, then raw LZMA2."""
    start, length = rdata.read_rds(package / "R" / "sysdata.rdx")["variables"][name]
    packed = (package / "R" / "sysdata.rdb").read_bytes()[start + 5 : start + length]
    content = lzma.decompress(packed, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
    parsed = rdata.parser.parse_data(content, extension=".rds")
    with warnings.catch_warnings(action="ignore"):  # a tibble is read as a plain frame
        return pd.DataFrame(rdata.conversion.convert(parsed))


def hcop_assertions(babelgene: Path) -> pd.DataFrame:
    """Those of every animal, the best first. One that Orthocast lacks still names human genes."""
    table = read_internal_frame(babelgene, "orthologs_df")
    table = table.assign(
        **votes(table["support"].str.split("|")), species=table["taxon_id"].astype(str).map(TAXA)
    )
    return table.sort_values(["curated", "support"], ascending=False, kind="stable")


def human_genes(hcop: pd.DataFrame) -> pd.DataFrame:
    human = hcop[[f"human_{column}" for column in COLUMNS]].set_axis(COLUMNS, axis="columns")
    return human.assign(species="human").drop_duplicates()


def earlier_genes(msigdbr: Path) -> pd.DataFrame:
    table = read_internal_frame(msigdbr, "msigdbr_orthologs")
    species = table["species_name"].map(species_named)
    sides = (
        table[["entrez_gene", "gene_symbol"]].assign(species=species)[species.isin(ANIMALS)],
        table[["human_entrez_gene", "human_gene_symbol"]].assign(species="human"),
    )
    columns = ["entrez", "symbol", "species"]
    genes = pd.concat(side.set_axis(columns, axis="columns") for side in sides)
    return genes.dropna().drop_duplicates()


def listed_pairs(symbols: pd.DataFrame, genes: pd.DataFrame, animal: Species) -> pd.DataFrame:
    """PAIR for a list of `symbol human_symbol`. Of `genes` with one symbol, the first has it."""
    entrez = genes.dropna(subset=["entrez"]).groupby(["species", "symbol"])["entrez"].first()
    sides = symbols["symbol"].map(entrez[animal]), symbols["human_symbol"].map(entrez["human"])
    return pd.concat(sides, axis="columns", keys=PAIR).dropna().drop_duplicates()


def with_curators(hcop: pd.DataFrame, alliance: pd.DataFrame, mgi: pd.DataFrame) -> pd.DataFrame:
    """One animal's assertions, with the votes of two more lists.

    The Alliance's list is the strict consensus of the model organisms' own databases. A gene that
    it pairs keeps no other partner, except a namesake that is well attested: two curators of HCOP
    must name it, or three of its databases where MGI does not speak for the animal.
    """
    pairs = hcop.merge(alliance.assign(alliance=1), how="outer", on=PAIR)
    pairs = pairs.merge(mgi.assign(mgi=1), how="outer", on=PAIR)
    pairs = pairs.fillna(dict.fromkeys(["alliance", "mgi", "support", "curated"], 0))
    symbol, human_symbol = (pairs[name].astype("str") for name in ("symbol", "human_symbol"))
    namesake = symbol.str.upper() == human_symbol.str.upper()
    overruled = pairs["entrez"].isin(alliance["entrez"])
    if mgi.empty:
        pairs["curated"] += CONFIRMED * (namesake & (pairs["support"] >= MIN_SUPPORT))
    else:
        overruled |= (pairs["mgi"] == 0) & ~namesake
    overruled &= (pairs["alliance"] == 0) & ~(namesake & (pairs["curated"] >= CONFIRMED))
    curated = pairs["curated"] + pairs["mgi"] * namesake + ALLIANCE_VOTES * pairs["alliance"]
    support = pairs["support"] + pairs["alliance"] + pairs["mgi"]
    return pairs.assign(curated=curated.mask(overruled, 0), support=support)


def main(babelgene: Path, msigdbr: Path) -> None:
    hcop, earlier = hcop_assertions(babelgene), earlier_genes(msigdbr)
    human = human_genes(hcop)
    genes = pd.concat([hcop, human, earlier])
    alliance = read_internal_frame(babelgene, "agr_orthologs_df")
    alliance = alliance.assign(
        symbol=alliance["species_symbol"], species=alliance["species_name"].map(species_named)
    )
    mgi = read_internal_frame(babelgene, "mgi_orthologs_df")
    mgi = mgi.assign(symbol=mgi["mouse_symbol"], species="mouse")
    assertions = []
    for animal in ANIMALS:
        lists = (
            listed_pairs(one[one["species"] == animal], genes, animal) for one in (alliance, mgi)
        )
        pairs = with_curators(hcop[hcop["species"] == animal], *lists)
        assertions.append(pairs.rename(columns={name: f"{animal}_{name}" for name in COLUMNS}))
    asserted = pd.concat(assertions, ignore_index=True)
    listed = earlier["entrez"].isin(asserted.filter(like="_entrez").stack())
    table = build_gene_table(
        asserted,
        source="hcop-alliance-2022",
        genes=[human, earlier[listed].assign(ensembl=None)],
        synonyms=[earlier.rename(columns={"symbol": "name"})],
    )
    GENES.save(table, GENES_PATH)
    print(*table.notes)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
