"""Rank genes by cell lineage, and label a prediction's genes with saved rankings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from orthocast.artifacts.archive import Kind, content_hash
from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.formats.standards import read_standards
from orthocast.formats.tables import Source, read_table
from orthocast.options import several
from orthocast.provenance import Provenance
from orthocast.runner import EVERY_CORE, Runner
from orthocast.science.arrays import Ints
from orthocast.science.dataset import Dataset
from orthocast.science.genes import GeneTable
from orthocast.science.lineage.matrices import (
    likely_species,
    locate,
    on_log_scale,
    with_shared_names,
)
from orthocast.science.lineage.profiles import Profiles, pool
from orthocast.science.lineage.ranking import Ranking, describe, rank_genes
from orthocast.science.lineage.standards import Method, Standards, usable_standards
from orthocast.science.lineage.tiers import Validation, ValidationMode
from orthocast.usecases.effects import refuse_lone_sample
from orthocast.usecases.genes import gene_table
from orthocast.usecases.markers import marker_standards, marks_another_type

RANKING = Kind("ranking", Ranking, version=2)

LEAST_PRECISION = 0.5  # for a label: below it, a ranking holds more outsiders than members


def rank_by_lineage(
    datasets: Sequence[Dataset],
    standards: Source | None,
    *,
    positive: str | Sequence[str] = (),
    negative: str | Sequence[str] = (),
    method: Method = "ensemble",
    validation: Source | None = None,
    validation_mode: ValidationMode = "specific",
    seed: int = 0,
    genes: GeneTable | PathLike | None = None,
    runner: Runner = EVERY_CORE,
) -> Ranking:
    """`positive` and `negative` name sets of the standards, or with none the bundled cell types.

    The genes of `validation`, a table with a `gene` column, choose the tier.
    """
    table = gene_table(genes)
    profiles, notes = pool_datasets(datasets, table)
    if standards is None:
        listed = marker_standards(several(positive), several(negative), table)
    else:
        listed = read_standards(
            standards,
            positive=several(positive),
            negative=several(negative),
            species=lambda: likely_species(profiles.genes, table)[0],
        )
    rows = locate(pd.Index(listed["gene"]), profiles.genes, table)
    if standards is None:  # hundreds of other types' markers are absent, and are not worth naming
        kept = (rows >= 0) | (listed["role"] == "positive").to_numpy()
        listed, rows = listed[kept], rows[kept]
    usable, dropped = usable_standards(listed, rows, method=method)
    validation_set = None
    if validation is not None:
        validation_set = Validation(
            _validating_genes(validation, profiles, usable, table), validation_mode
        )
    ranked, tiers, samples = rank_genes(
        profiles, usable, method=method, validation=validation_set, seed=seed, runner=runner
    )
    return Ranking(
        lineage=listed[listed["role"] == "positive"]
        .sort_values("tier", kind="stable")["set"]
        .iloc[0],
        table=ranked,
        tiers=tiers,
        samples=samples,
        dropped=dropped,
        notes=(*notes, *describe(usable, tiers, samples, dropped)),
        provenance=Provenance(
            inputs={
                "standards": content_hash(listed.to_csv(index=False).encode()),
                **{
                    f"matrix {number} {role}": digest
                    for number, dataset in enumerate(datasets, 1)
                    for role, digest in dataset.provenance.inputs.items()
                },
            },
            parameters={
                "method": method,
                "validation_mode": validation_set and validation_set.mode,
            },
            seed=seed,
            ortholog_version=table.version,
        ),
    )


def pool_datasets(datasets: Sequence[Dataset], table: GeneTable) -> tuple[Profiles, list[str]]:
    if not datasets or any(dataset.kind != "matrix" for dataset in datasets):
        raise InputError(
            "NOT_A_MATRIX",
            "Ranking by lineage needs a matrix with a column per sample, not a table of results.",
        )
    matrices, notes = [], []
    for number, dataset in enumerate(datasets, 1):
        refuse_lone_sample(dataset)
        matrix, done = on_log_scale(dataset.values)
        genes, samples = matrix.shape
        notes += [*dataset.notes, f"Matrix {number}: {genes:,} genes, {samples:,} samples; {done}."]
        matrices.append(matrix.add_prefix(f"{number}:") if len(datasets) > 1 else matrix)
    profiles = pool(with_shared_names(matrices, table))
    if len(profiles.flat):
        notes.append(f"Genes that do not vary come last: {len(profiles.flat):,}.")
    return profiles, notes


def annotate(
    prediction: pd.DataFrame,
    rankings: Source | Sequence[Source],
    *,
    genes: GeneTable | PathLike | None = None,
) -> pd.DataFrame:
    """`prediction` with `lineage` and `lineage_precision`, from tables that `lineage` made.

    A gene takes the lineage whose ranking is most precise at its rank, and none if that is under
    `LEAST_PRECISION` or the gene is a known marker of another cell type.
    """
    symbols, table = pd.Index(prediction["human_symbol"]), gene_table(genes)
    labels, best = np.full(len(symbols), "", object), np.zeros(len(symbols))
    sources: list[Source] = several(rankings)
    for source in sources:
        ranking = read_table(
            source, required=("gene", "precision", "lineage"), optional=["standard"]
        )
        precisions = pd.to_numeric(ranking["precision"], errors="coerce")
        if not precisions.between(0, 1).all() or ranking.empty:
            raise InputError(
                "NO_PRECISION",
                "A ranking needs a precision from 0 to 1 for every gene to annotate a prediction; "
                "one made from a single marker has none.",
            )
        rows = locate(symbols, pd.Index(ranking["gene"]), table)
        precision = np.where(rows < 0, 0, precisions.to_numpy()[rows])
        is_negative = ranking.reindex(columns=["standard"])["standard"].eq("negative").to_numpy()
        members = (precision >= LEAST_PRECISION) & ~is_negative[rows]
        better = members & (precision > best) & ~marks_another_type(symbols, members, table)
        labels[better], best[better] = (
            ranking["lineage"].to_numpy()[rows[better]],
            precision[better],
        )
    return prediction.assign(
        lineage=pd.array(labels, dtype="str"), lineage_precision=np.where(best > 0, best, np.nan)
    )


def _validating_genes(
    source: Source, profiles: Profiles, standards: Standards, table: GeneTable
) -> Ints:
    rows = locate(pd.Index(read_table(source, required=["gene"])["gene"]), profiles.genes, table)
    rows = np.setdiff1d(rows, [-1, *standards.positives, *standards.negatives])
    if not len(rows):
        raise InputError(
            "NO_VALIDATION_GENES", "Every validation gene is a standard or missing from the matrix."
        )
    return rows
