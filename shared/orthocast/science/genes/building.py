"""A gene table from ortholog assertions and lists of names."""

import hashlib
from collections.abc import Sequence

import pandas as pd

from orthocast.errors import InputError
from orthocast.provenance import Provenance
from orthocast.science.dataset import Animal, Species
from orthocast.science.genes.table import UNKNOWN, GeneTable, animals_of

MIN_SUPPORT = 3  # databases
CONFIRMED = 2  # votes of curated databases
# Families renamed in 2020 because spreadsheets read them as dates: today's symbol → the old one.
RENAMED = {
    r"^SEPTIN(\d+)$": r"SEPT\1",
    r"^MARCHF(\d+)$": r"MARCH\1",
    r"^MTARC(\d+)$": r"MARC\1",
    r"^SELENOF$": "SEP15",
    r"^DELEC1$": "DEC1",
}
_PAIR = ["entrez", "human_entrez"]


def build_gene_table(
    assertions: pd.DataFrame,
    *,
    source: str,
    genes: Sequence[pd.DataFrame] = (),
    synonyms: Sequence[pd.DataFrame] = (),
) -> GeneTable:
    """Pair the genes, and index every name that points to one gene of a species.

    A row of `assertions` has `entrez symbol ensembl` after `human_` and after one animal's name.
    A source that pools databases adds their number, `support`, and the votes of those that are
    `curated`. Further `genes` have `species entrez symbol ensembl`, and `synonyms` have `entrez
    name`. Where sources disagree, the earlier one wins.
    """
    single_source = {"support": 1, "curated": CONFIRMED}
    assertions = assertions.reindex(columns=assertions.columns.union([*single_source]))
    assertions = assertions.fillna(single_source)
    ranked = assertions.sort_values(["curated", "support"], ascending=False, kind="stable")
    animals = animals_of(assertions)
    species: list[Species] = [*animals, "human"]
    sides = [
        ranked.filter(like=f"{one}_")
        .rename(columns=lambda column: column.partition("_")[2])
        .assign(species=one)
        for one in species
    ]
    sources = [
        frame.dropna(subset=["entrez", "symbol"]).astype({"entrez": "int64"})
        for frame in (pd.concat(sides), *genes)
    ]
    known = pd.concat(sources).drop_duplicates("entrez").sort_values("entrez", ignore_index=True)
    known = known[["entrez", "species", "symbol"]].astype({"species": "str", "symbol": "str"})
    symbol_of = known.set_index("entrez")["symbol"]
    pairs = {animal: _paired(assertions, animal, symbol_of) for animal in animals}
    for animal in animals:
        if pairs[animal].empty:
            raise InputError("NO_ORTHOLOGS", f"{source} pairs no {animal} gene with a human gene.")
    orthologs = _by_human_gene(pairs, symbol_of)

    symbols = known["symbol"].str.upper()
    tiers = [
        known.assign(name=symbols),
        known.assign(name=symbols.replace(RENAMED, regex=True)),
        *(
            frame.assign(name=frame[column])
            for frame in sources
            for column in ("symbol", "ensembl")
        ),
    ]
    own_tiers = len(tiers)
    tiers += [
        *synonyms,
        # R's `make.names` turns H2-M10.1 into H2.M10.1, which is read as H2-M10-1.
        known.assign(name=symbols.str.replace(".", "-")),
    ]
    paired = known["entrez"].isin(orthologs.filter(like="_entrez").to_numpy().ravel())
    names = _unambiguous_names(tiers, known.assign(paired=paired), own_tiers)
    names = names[species].reset_index()
    content = f"{orthologs.to_csv()}{names.to_csv()}".encode()
    version = f"{source}+{hashlib.sha256(content).hexdigest()[:8]}"
    return GeneTable(known, names, orthologs, Provenance(ortholog_version=version))


def _paired(assertions: pd.DataFrame, animal: Animal, symbol_of: "pd.Series[str]") -> pd.DataFrame:
    """`entrez support` by human gene, where each gene is the other's one best partner.

    Demanding a single partner would lose ACTB and GAPDH to their pseudogenes. Nor can the number
    of databases decide. Most of them compare Ensembl's sequences, so they favour a recent duplicate
    as readily as the original, and their votes go to whichever locus NCBI last linked to the
    Ensembl id, which may be an antisense or read-through gene. So curators come first: best is
    a gene of the same symbol that they confirm, then the one with most curated databases, then with
    most of any kind. A tie pairs nothing.
    """
    pairs = assertions.rename(columns={f"{animal}_entrez": "entrez"})[
        [*_PAIR, "curated", "support"]
    ]
    pairs = pairs.dropna().astype("int64").groupby(_PAIR).max().reset_index()
    own, human = (pairs[key].map(symbol_of).astype("str").str.upper() for key in _PAIR)
    namesake, confirmed = own == human, pairs["curated"] >= CONFIRMED
    plausible = (pairs["curated"] > 0) & (namesake | (pairs["support"] >= MIN_SUPPORT))
    pairs = pairs.assign(first=namesake & confirmed, namesake=namesake)
    pairs = pairs[(confirmed | plausible) & own.notna() & human.notna()]
    best = _mutual_best(pairs)
    # Cxcl2 is the best partner of CXCL1 too, but has CXCL2. That leaves CXCL1 to Cxcl1.
    free = ~pairs[_PAIR].isin(best[_PAIR].to_dict("list")).any(axis="columns")
    best = pd.concat([best, _mutual_best(pairs[free]).query("namesake")]).sort_index()
    return best.set_index("human_entrez")[["entrez", "support"]]


def _mutual_best(pairs: pd.DataFrame) -> pd.DataFrame:
    merit = pairs.groupby(["first", "curated", "namesake", "support"]).ngroup()
    own, human = (merit.groupby(pairs[key]).rank(method="max", ascending=False) for key in _PAIR)
    return pairs[(own == 1) & (human == 1)]


def _by_human_gene(pairs: dict[Animal, pd.DataFrame], symbol_of: "pd.Series[str]") -> pd.DataFrame:
    """The first animal's pairs, then the human genes that only later animals have."""
    human = pd.concat(pairs.values()).index.unique()
    columns = {"human_entrez": human.array, "human_symbol": symbol_of[human].array}
    for animal, found in pairs.items():
        aligned = found.reindex(human, fill_value=UNKNOWN)
        columns |= {
            f"{animal}_entrez": aligned["entrez"].array,
            f"{animal}_symbol": symbol_of.reindex(aligned["entrez"], fill_value="").array,
            f"{animal}_support": aligned["support"].array,
        }
    return pd.DataFrame(columns)


def _unambiguous_names(
    tiers: Sequence[pd.DataFrame], known: pd.DataFrame, own_tiers: int
) -> pd.DataFrame:
    """Each name goes to the gene that claims it in the earliest tier, unless two genes do.

    Of two loci with one symbol or Ensembl id, though, the one with an ortholog has it.
    """
    claims = pd.concat(
        frame[["entrez", "name"]].assign(tier=tier) for tier, frame in enumerate(tiers)
    ).dropna()
    claims["name"] = claims["name"].astype("str").str.upper()
    claims = claims.drop_duplicates(["entrez", "name"]).merge(known, on="entrez")
    claims["tier"] -= 0.5 * (claims["paired"] & (claims["tier"] < own_tiers))
    keys = ["name", "species"]
    earliest = claims[claims["tier"] == claims.groupby(keys)["tier"].transform("min")]
    sole = earliest.drop_duplicates(keys, keep=False)
    names = sole.pivot(index="name", columns="species", values="entrez").rename_axis(columns=None)
    return names.fillna(UNKNOWN).astype("int64")
