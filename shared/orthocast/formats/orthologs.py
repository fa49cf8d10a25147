"""MGI's and HCOP's ortholog reports, and NCBI's gene_info."""

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.organisms import TAXA
from orthocast.formats.tables import Source, read_table
from orthocast.science.dataset import ANIMALS, SPECIES
from orthocast.wording import listing

# HCOP's databases that name genes by their own ids, under review, and not through Ensembl's.
_CURATED = {"HGNC", "HomoloGene", "NCBI"}
_HCOP = {
    f"{species}_{theirs}": f"{species}_{ours}"
    for species in SPECIES
    for theirs, ours in (("entrez_gene", "entrez"), ("symbol",) * 2, ("ensembl_gene", "ensembl"))
}
_MGI = {
    "DB Class Key": "class",
    "NCBI Taxon ID": "taxon",
    "EntrezGene ID": "entrez",
    "Symbol": "symbol",
}
_GENE_INFO = ("#tax_id", "GeneID", "Symbol", "Synonyms", "dbXrefs")


def read_orthologs(source: Source) -> tuple[pd.DataFrame, str]:
    """The assertions that `build_gene_table` takes, and whose they are: "hcop" or "mgi"."""
    table = read_table(source, optional=(*_HCOP, "support", *_MGI))
    for animal in ANIMALS:
        columns = [column for column in _HCOP if column.startswith((animal, "human"))]
        if {*columns, "support"} <= {*table}:
            assertions = _cleaned(table[columns].rename(columns=_HCOP))
            return assertions.join(votes(table["support"].str.split(","))), "hcop"
    if {*_MGI} <= {*table}:
        genes = _cleaned(table[list(_MGI)].rename(columns=_MGI)).assign(ensembl=None)
        sides = {
            species: rows.drop(columns="taxon").set_index("class").add_prefix(f"{species}_")
            for species, rows in genes.groupby(genes["taxon"].map(TAXA))
        }
        human = sides.pop("human", None)
        if human is None or not sides:
            raise InputError("NO_ORTHOLOGS", "This report pairs no animal gene with a human gene.")
        classes = [side.join(human, how="outer") for side in sides.values()]
        return pd.concat(classes, ignore_index=True), "mgi"
    raise InputError(
        "UNKNOWN_ORTHOLOG_FORMAT",
        f"This is neither a homology report of MGI nor HCOP's table for {listing(ANIMALS)}.",
    )


def votes(databases: "pd.Series[list[str]]") -> pd.DataFrame:
    """`support curated`: how many of HCOP's databases assert each pair."""
    counts = [(len({*names}), len(_CURATED & {*names})) for names in databases]
    return pd.DataFrame(counts, databases.index, ["support", "curated"])


def read_gene_info(source: Source) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Genes (`species entrez symbol ensembl`) and their synonyms (`entrez name`)."""
    table = read_table(source, required=_GENE_INFO)
    table = table[table["#tax_id"].isin(TAXA)]
    if table.empty:
        raise InputError("WRONG_SPECIES", f"This gene_info file is for none of {listing(SPECIES)}.")
    genes = pd.DataFrame(
        {
            "species": table["#tax_id"].map(TAXA),
            "entrez": table["GeneID"],
            "symbol": table["Symbol"],
            "ensembl": table["dbXrefs"].str.extract(r"Ensembl:(\w+)")[0],
        }
    )
    synonyms = genes[["entrez"]].assign(name=table["Synonyms"].str.split("|")).explode("name")
    return _cleaned(genes), _cleaned(synonyms).dropna()


def _cleaned(table: pd.DataFrame) -> pd.DataFrame:
    """Blanks and dashes as missing, and Entrez ids as numbers."""
    table = table.mask(table.isin(["", "-"]))
    for column in table.filter(like="entrez"):
        ids = table[column].dropna().str.removesuffix(".0")
        if len(wrong := ids[~ids.str.fullmatch(r"[1-9][0-9]{0,11}")]):
            raise InputError("NOT_A_NUMBER", f"{wrong.iloc[0][:40]!r} is not an Entrez id.")
        table[column] = ids.astype("Int64")
    return table
