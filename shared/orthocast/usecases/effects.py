"""From an experiment, as a scientist has it, to an effect size for each gene."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack, cast

import pandas as pd

from orthocast.artifacts.archive import Kind
from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.formats.choices import ChoiceError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.sheets import annotate, find_samples, sample_column
from orthocast.formats.tables import Source
from orthocast.notes import warnings_in
from orthocast.provenance import Provenance
from orthocast.science.dataset import Contrast, Dataset, Species
from orthocast.science.effects import DEFAULT_STATISTIC, Collapse, Effects, Scale, Statistic
from orthocast.science.effects.contrast import choose_contrast, follows_prefixes, misspelt_levels
from orthocast.science.effects.from_matrix import matrix_effects
from orthocast.science.effects.from_table import table_effects
from orthocast.science.genes import GeneTable, Resolution, merge_rows, resolve
from orthocast.science.genes.merging import account, summarise
from orthocast.science.genes.species import not_an_animal
from orthocast.usecases.genes import gene_table
from orthocast.wording import listing

DATASET = Kind("dataset", Dataset, version=2)
EFFECTS = Kind("effects", Effects, version=2)

Experiment = Source | Sequence[Source] | Dataset | Effects
Names = str | Sequence[str]  # a string holds names separated by commas


class ExperimentOptions(TypedDict, total=False):
    """How to read an experiment and what to compare in it. None is the same as leaving one out."""

    case: Names | None
    control: Names | None
    samples: Source | None
    group: str | None
    covariates: Names | None
    species: Species | None
    statistic: Statistic | None
    scale: Scale | None
    collapse: Collapse | None
    flip: bool | None
    platform: Source | None
    columns: Mapping[str, str] | None
    genes: GeneTable | PathLike | None


def account_for_rows(source: Experiment, **options: Unpack[ExperimentOptions]) -> pd.DataFrame:
    """A dry run: every check of `measure_effects`, and what becomes of each row."""
    dataset = source if isinstance(source, Effects) else open_dataset(source, **options)
    if (
        isinstance(dataset, Effects)
        or dataset.kind == "table"
        or _has_contrast(options)
        or follows_prefixes(list(dataset.values.columns))
    ):
        measured = measure_effects(dataset, **options | {"samples": None})
        rows, notes = measured.account.copy(), measured.notes
    else:
        genes = gene_table(options.get("genes"))
        resolution = resolve_genes(dataset, genes, options)
        rows = account(resolution, merge_rows(resolution), merge_reason="its gene is repeated")
        rows = with_set_aside(rows, dataset)
        samples = f"{dataset.values.shape[1]:,} samples ({listing(dataset.values)})"
        notes = (
            *dataset.notes,
            *resolution.notes,
            f"No contrast was given, so the {samples} were not compared.",
            summarise(rows),
        )
    rows.attrs["notes"] = list(notes)
    if isinstance(dataset, Dataset) and dataset.kind == "matrix":
        rows.attrs["samples"] = _what_tells_samples_apart(dataset)
    return rows


def _what_tells_samples_apart(dataset: Dataset) -> dict[str, Any]:
    """Their `names`, and the `columns` that could group them."""
    names = dataset.values.columns
    known = dataset.samples.reindex(names).fillna("")
    columns = {
        str(name): cells.tolist() for name, cells in known.items() if name and cells.nunique() > 1
    }
    return {"names": list(names), "columns": columns}


def open_dataset(
    source: Source | Sequence[Source] | Dataset, **options: Unpack[ExperimentOptions]
) -> Dataset:
    """Read `source`, and attach its sample sheet."""
    sheet = options.get("samples")
    if isinstance(source, Dataset):
        return source if sheet is None else annotate(source, sheet)
    return read_dataset(
        source, platform=options.get("platform"), columns=columns_to_read(options), samples=sheet
    )


def columns_to_read(options: Mapping[str, Any]) -> dict[str, str]:
    """A contrast asks for the samples of a table that also holds results."""
    implied = {"layout": "matrix"} if split_names(options.get("control")) else {}
    return implied | dict(options.get("columns") or {})


def measure_effects(
    source: Experiment, *, with_covariation: bool = False, **options: Unpack[ExperimentOptions]
) -> Effects:
    """The effects in `source`. With `species`, data from the other species is an error."""
    if isinstance(source, Effects):
        if _has_contrast(options) or options.get("flip"):
            raise InputError("ALREADY_MEASURED", "These effects have their contrast already.")
        _species(source, options)
        return source
    dataset = open_dataset(source, **options)
    genes = gene_table(options.get("genes"))
    resolution = resolve_genes(dataset, genes, options)
    parameters: dict[str, Any]
    doubts: list[str] = []
    if dataset.kind == "table":
        if _has_contrast(options):
            raise InputError(
                "CONTRAST_IN_TABLE",
                "A result table has no samples to compare; drop the contrast, or use `flip`.",
            )
        parameters = {"flip": bool(options.get("flip"))}
        measured = table_effects(dataset.values, resolution, **parameters)
    else:
        parameters = {
            "statistic": options.get("statistic") or DEFAULT_STATISTIC,
            "scale": options.get("scale"),
            "collapse": options.get("collapse") or "highest-mean",
        }
        contrast = _contrast(dataset, options)
        refuse_mixed_cell_types(dataset, [*contrast.case, *contrast.control])
        if group := options.get("group"):
            doubts = misspelt_levels(sample_column(dataset, group), contrast)
        measured = matrix_effects(
            dataset.values, resolution, contrast, with_covariation=with_covariation, **parameters
        )
        parameters |= _levels(sample_column(dataset, group), contrast) if group else {}
    rows = with_set_aside(measured.account, dataset)
    return replace(
        measured,
        account=rows,
        title=dataset.title,
        summary=dataset.summary,
        notes=(*dataset.notes, *resolution.notes, *doubts, *measured.notes, summarise(rows)),
        provenance=Provenance(dataset.provenance.inputs, parameters, None, genes.version),
    )


def check_species(
    source: Dataset | Effects, allowed: Sequence[str], **options: Unpack[ExperimentOptions]
) -> None:
    """Refuse data that is not of its stated `species`, or is of none of the `allowed`, if any."""
    if list(allowed) == ["human"]:  # as good as stated, so it need not be told from a macaque
        options["species"] = "human"
    if isinstance(source, Effects):
        found = _species(source, options)
    else:
        found = resolve_genes(source, gene_table(options.get("genes")), options).species
    if allowed and found not in allowed:
        if found == "human":
            raise not_an_animal()
        raise InputError("WRONG_SPECIES", f"This is {found} data, not {' or '.join(allowed)}.")


def _species(source: Dataset | Effects, options: ExperimentOptions) -> Species | None:
    wanted = options.get("species")
    if wanted and source.species not in (None, wanted):
        raise InputError("WRONG_SPECIES", f"This is {source.species} data, not {wanted}.")
    return wanted or source.species


def resolve_genes(dataset: Dataset, genes: GeneTable, options: ExperimentOptions) -> Resolution:
    return resolve(dataset.values.index, genes, species=_species(dataset, options))


def _has_contrast(options: ExperimentOptions) -> bool:
    given = options.get("case"), options.get("control"), options.get("covariates")
    return bool(options.get("group")) or any(map(split_names, given))


def _contrast(dataset: Dataset, options: ExperimentOptions) -> Contrast:
    refuse_lone_sample(dataset)
    case, control = split_names(options.get("case")), split_names(options.get("control"))
    group = options.get("group")
    if not group:
        case, control = find_samples(dataset, case), find_samples(dataset, control)
    try:
        contrast = choose_contrast(
            list(dataset.values.columns),
            case=case,
            control=control,
            group=sample_column(dataset, group) if group else None,
            covariates=[
                sample_column(dataset, name) for name in split_names(options.get("covariates"))
            ],
        )
    except InputError as error:  # samples that are absent are the likely cause, and notes are lost
        absent = [
            w["message"] for w in warnings_in(dataset.notes) if w["code"] == "SAMPLES_NOT_IN_DATA"
        ]
        raise InputError(error.reason, " ".join([error.message, *absent])) from None
    if options.get("flip"):
        return replace(contrast, case=contrast.control, control=contrast.case)
    return contrast


def _levels(group: "pd.Series[str]", contrast: Contrast) -> dict[str, str]:
    """What the sample sheet calls each side."""
    sides = {"case": contrast.case, "control": contrast.control}
    return {side: listing(group[list(samples)].unique()) for side, samples in sides.items()}


def cell_type_column(dataset: Dataset) -> str | None:
    """The samples' column of cell types, if single cells were summed by type and all were kept."""
    columns = dataset.provenance.parameters.get("columns", {})
    return None if "comparison" in columns else columns.get("cell_type")


def refuse_mixed_cell_types(dataset: Dataset, compared: Sequence[str]) -> None:
    if column := cell_type_column(dataset):
        types = sample_column(dataset, column).reindex(list(compared)).dropna().unique()
        if len(types) > 1:
            raise ChoiceError(
                "SEVERAL_CONTRASTS",
                f"An animal's cell types ({listing(types, 30)}) are not replicates. Choose one, as "
                f"with `columns=comparison={types[0]}`, or compare within each by contrasts.",
            ).offering("comparison", types)


def refuse_lone_sample(dataset: Dataset) -> None:
    if dataset.values.shape[1] == 1:
        raise InputError(
            "TOO_FEW_SAMPLES",
            f"There is one sample, {dataset.values.columns[0]}, where a matrix is needed. "
            "To join files of one sample each, give their folder.",
        )


def split_names(names: Names | int | None) -> tuple[str, ...]:
    if names is None:
        return ()
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    parts = cast(Iterable[object], names) if is_several else str(names).split(",")
    return tuple(filter(None, (str(part).strip() for part in parts)))


def with_set_aside(rows: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Add the rows that the reader dropped."""
    if dataset.dropped.empty:
        return rows
    dropped = dataset.dropped.assign(symbol=dataset.dropped["id"], status="dropped")
    return pd.concat([rows, dropped], ignore_index=True)
