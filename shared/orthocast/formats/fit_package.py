"""The training data of the FIT R package, AllData_V2.0.rda, for those who hold its licence."""

import warnings

import pandas as pd

from orthocast.errors import InputError
from orthocast.files import PathLike
from orthocast.formats.sources import Upload, load
from orthocast.science.dataset import Dataset, Species
from orthocast.wording import listing

_SUFFIXES: dict[Species, str] = {"mouse": "MM", "human": "HS"}
_MEASURES = {"FC": "log2fc", "EffSize": "stat", "qval": "qvalue"}
_LABELS = ("CSP_ID", "Disease", "DataType")
_NUMBERS = tuple(
    name
    for suffix in _SUFFIXES.values()
    for name in (f"{suffix}.Entrez", *(f"{measure}.{suffix}" for measure in _MEASURES))
)


def read_fit_data(
    source: PathLike | Upload,
) -> tuple[pd.DataFrame, dict[str, Dataset], pd.DataFrame]:
    """Studies, each id's results, and pairs.

    The file repeats a contrast in every pair that it is part of. Here it is one study, so that
    holding it out holds out all of it.
    """
    studies, datasets, pairs = [], {}, []
    known: dict[tuple[Species, str, int], str] = {}
    for (name, disease, technology), rows in _read_frame(source).groupby(list(_LABELS)):
        pair = {}
        for species, suffix in _SUFFIXES.items():
            columns = {f"{theirs}.{suffix}": ours for theirs, ours in _MEASURES.items()}
            results = rows.dropna(subset=f"{suffix}.Entrez").set_index(f"{suffix}.Entrez")
            results = results[list(columns)].rename(columns=columns).dropna(subset="stat")
            results.index = results.index.astype("int64").astype("str")
            content = int(pd.util.hash_pandas_object(results).sum())
            label = f"{species}_{disease}_{technology}_{name}"
            pair[species] = known.setdefault((species, str(disease), content), label)
            if pair[species] == label:
                datasets[label] = Dataset("table", results, species=species)
                studies.append((label, species, disease, technology, f"{species}_{content:x}"))
        pairs.append((pair["mouse"], pair["human"]))
    headers = ["id", "species", "disease", "technology", "study"]
    return (
        pd.DataFrame(studies, columns=headers),
        datasets,
        pd.DataFrame(pairs, columns=["animal", "human"]),
    )


def _read_frame(source: PathLike | Upload) -> pd.DataFrame:
    import rdata

    file = load(source)
    content = file.content()
    try:
        with warnings.catch_warnings(action="ignore"):  # about R classes that are read as plain
            objects = rdata.conversion.convert(rdata.parser.parse_data(content, extension=".rda"))
        frames = [item for item in objects.values() if isinstance(item, pd.DataFrame)]
    except Exception as error:  # rdata has no error class of its own
        raise InputError(
            "NOT_R_DATA", f"{file.name} is not an R data file, or is damaged."
        ) from error
    for frame in frames:
        if {*_LABELS, *_NUMBERS} <= {*frame}:
            numbers = {
                name: pd.to_numeric(frame[name].astype(object), errors="coerce")
                for name in _NUMBERS
            }
            finite = pd.DataFrame(numbers, dtype=float).where(lambda values: values.abs() < 1e18)
            return finite.assign(**{name: frame[name].astype("str") for name in _LABELS})
    raise InputError(
        "MISSING_COLUMN", f"{file.name} has no table with {listing([*_LABELS, *_NUMBERS], 11)}."
    )
