"""Every name that a reader may search for, and why its gene may be absent from a table."""

import pandas as pd

from orthocast.science.dataset import Species
from orthocast.science.effects import Effects
from orthocast.science.genes import GeneTable
from orthocast.science.genes.table import UNKNOWN

MOST_INPUT_IDS = 100_000  # which keeps the report of a file of probes or transcripts small


def input_rows(effects: Effects) -> pd.DataFrame:
    """The input's rows, those that were used first, each with what became of it as `reason`."""
    rows = effects.account
    if rows.empty:
        rows = effects.table.assign(id=effects.table["symbol"], status="used", reason="")
    used = rows["status"] == "used"
    reason = rows["reason"].mask(used & (rows["reason"] == ""), "not among the model's orthologs")
    rows = rows.assign(reason=reason.where(used, rows["status"] + ": " + reason))
    return pd.concat([rows[used], rows[~used]])


def gene_directory(
    known: GeneTable, animal: Species, rows: pd.DataFrame, otherwise: str = "not in the input"
) -> dict[str, pd.DataFrame]:
    """`rows` is the input's `id entrez reason`; a gene takes the reason of its first row.

    `entries` has a row for each gene or pair of orthologs, and `aliases` their other names.
    """
    ours, theirs = (
        known.genes[known.genes["species"] == species].set_index("entrez")["symbol"]
        for species in (animal, "human")
    )
    pairs = known.orthologs[known.orthologs[f"{animal}_entrez"] != UNKNOWN]
    partner = pairs.set_index(f"{animal}_entrez")["human_entrez"].reindex(
        ours.index, fill_value=UNKNOWN
    )
    rows = rows.assign(entrez=rows["entrez"].fillna(UNKNOWN).astype(int))
    reasons = rows.drop_duplicates("entrez").set_index("entrez")["reason"]
    own = {
        "entrez": ours.index,
        "animal": ours.array,
        "human_entrez": partner.array,
        "human": theirs.reindex(partner).array,
        "reason": reasons.reindex(ours.index, fill_value=otherwise).array,
    }
    lone = theirs[~theirs.index.isin(partner)]
    human = {
        "human_entrez": lone.index,
        "human": lone.array,
        "reason": f"no one-to-one {animal} ortholog",
    }
    is_known = rows["entrez"].isin(ours.index)
    strangers = rows[~is_known][:MOST_INPUT_IDS]
    unknown = {"animal": strangers["id"], "reason": strangers["reason"]}
    entries = pd.concat(map(pd.DataFrame, (own, human, unknown)), ignore_index=True)

    names = [
        *(known.names[["name", species]] for species in (animal, "human")),
        rows.loc[is_known, ["id", "entrez"]][:MOST_INPUT_IDS],
    ]
    aliases = pd.concat([each.set_axis(["name", "entrez"], axis=1) for each in names])
    # The page adds the symbols and the Entrez ids, and drops an Ensembl id's version.
    name = aliases["name"].str.upper().str.replace(r"^(ENS[A-Z]*\d+)\.\d+$", r"\1", regex=True)
    symbol = pd.concat([ours, theirs]).str.upper().reindex(aliases["entrez"]).array
    aliases = aliases.assign(name=name)[(aliases["entrez"] != UNKNOWN) & (name != symbol)]
    return {"entries": entries, "aliases": aliases.drop_duplicates()}
