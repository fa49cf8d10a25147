"""Whether genes that carry over hold in a left-out study, and what the atlas finds in noise."""

import numpy as np
import pandas as pd

from benchmarks.measure import DATA, print_header, print_row
from orthocast.science.atlas.growth import contrast_values, empty_atlas, grow
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.genes import gene_table
from orthocast.usecases.targets import target_table
from scripts.public_studies import PublicStudies

STRONG = 1.5  # standard deviations
SPLITS = 10
CONTROLS = {
    "rheumatoid_arthritis": ("GSE55235_synovium", "GSE55457_synovium"),
    "thyroid_cancer": ("GSE3467_geo2kegg", "GSE3678_geo2kegg", "TCGA-THCA_matched"),
    "tuberculosis": ("Leong2018_india_vs_ltbi", "Verma2018_tbhiv_vs_hiv"),
}


def signs(studies: PublicStudies) -> pd.DataFrame:
    rows = []
    for disease, animal, human, atlas in studies.left_out_pairs():
        table = target_table(studies.effects(animal), atlas, 0, gene_table())
        truth = (
            studies.effects(human).table.dropna(subset="entrez").groupby("symbol")["log2fc"].first()
        )
        own = table[f"{studies.table['species'][animal]}_log2fc"]
        product = (own * table["human_symbol"].map(truth)).dropna()
        carried = product[table["status"] == "carries over"]
        rows.append(
            {
                "disease": disease,
                "other studies": min(atlas.conditions["studies"][0], 2),
                "genes": len(carried),
                "carries over": (carried > 0).mean(),
                "strong in the animal": (product[own.abs() > STRONG * own.std()] > 0).mean(),
            }
        )
    return pd.DataFrame(rows)


def false_genes(disease: str, splits: int = SPLITS) -> list[int]:
    """Genes at q < 0.05, when each study's controls are split at random."""
    files = {name: f"human_{disease}_{name}.tsv.gz" for name in CONTROLS[disease]}
    controls = {
        name: pd.read_csv(DATA / "studies" / file, sep="\t", index_col=0).filter(regex="^c_")
        for name, file in files.items()
    }
    names, rng, counts = list(controls), np.random.default_rng(0), []
    labels = {"disease": disease, "design": "disease", "tissue": "", "accession": ""}
    contrasts = pd.DataFrame({"id": names, "study": names, **labels})
    for _ in range(splits):
        values = {}
        for name, matrix in controls.items():
            case, control = np.array_split(rng.permutation(matrix.columns), 2)
            values[name] = contrast_values(measure_effects(matrix, case=case, control=control))
        consensus = grow(empty_atlas(), contrasts, values).pooled_only().consensus(0)
        counts.append(int((consensus["qvalue"] < 0.05).sum()))
    return counts


def main() -> None:
    pairs = signs(PublicStudies(DATA))
    print_header("other studies", "diseases", "pairs", "with a gene", "genes", *pairs.columns[3:])
    for label, group in [*pairs.groupby("other studies"), ("any", pairs)]:
        means = group.groupby("disease").mean()
        shares = (f"{share:.1%}" for share in means.mean()[2:])
        some = int((group["genes"] > 0).sum())
        print_row(label, len(means), len(group), some, means["genes"].mean(), *shares)
    print_header("disease", "genes", *pairs.columns[3:])
    for disease, (_, genes, *shares) in pairs.groupby("disease").mean().iterrows():
        print_row(disease, genes, *(f"{share:.0%}" for share in shares))
    print_header("controls of", "genes at q < 0.05 in each split")
    for disease in CONTROLS:
        print_row(disease, ", ".join(map(str, false_genes(disease))))


if __name__ == "__main__":
    main()
