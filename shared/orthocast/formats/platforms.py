"""Array platforms: which gene each probe measures."""

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.grid import Expected, Grid
from orthocast.formats.identifiers import (
    ENTREZ,
    assigned_genes,
    assignment_columns,
    named_gene_columns,
)
from orthocast.formats.rows import first_identifier
from orthocast.formats.soft import is_soft, sections
from orthocast.formats.sources import File
from orthocast.formats.tables import open_grid, read_text
from orthocast.wording import listing

_PROBE_HEADERS = ("id", "idref", "probe", "probeid", "probeset", "probesetid", "probename")


def read_platform(file: File | pd.DataFrame) -> pd.Series:
    """Genes by probe, from a GPL annotation or a table. Several genes are joined by `///`."""
    if isinstance(file, pd.DataFrame) or not is_soft(file):
        return probe_genes(open_grid(file, Expected(headers=_PROBE_HEADERS)))
    for section in sections(file):
        if section.table is not None and section.kind in ("platform", "annotation"):
            return probe_genes(section.table)
    raise InputError("NOT_A_PLATFORM", f"{file.name} has no table of probes and their genes.")


def probe_genes(grid: Grid) -> pd.Series:
    probe = next((i for i, name in enumerate(grid.keys) if name in _PROBE_HEADERS), 0)
    columns = [column for column in named_gene_columns(grid) if column != probe]
    # Entrez ids outlive symbols.
    columns.sort(key=lambda i: not (ENTREZ.fullmatch(grid.keys[i]) or grid.keys[i] == "geneid"))
    assignments = assignment_columns(grid)
    columns += assignments
    is_pair = not columns and len(grid.header) == 2
    if is_pair:
        columns = [1 - probe]
    if not columns:
        raise InputError(
            "NOT_A_PLATFORM",
            f"{grid.name} has no gene symbols or ids among {listing(grid.header)}; "
            "give `platform` a table of two columns, probe and gene.",
        )
    cells = read_text(grid, [probe, *columns])
    if is_pair:  # what was taken for a header may be the first probe
        cells.loc[len(cells)] = [grid.header[probe], grid.header[1 - probe]]
    for column in assignments:
        cells[column] = assigned_genes(grid, column, cells[column])
    pairs = pd.DataFrame({"probe": cells[probe], "gene": first_identifier(cells[columns])})
    pairs = pairs[(pairs["probe"] != "") & (pairs["gene"] != "")].drop_duplicates()
    repeated = pairs["probe"].duplicated(keep=False)
    joined = pairs[repeated].groupby("probe", as_index=False).agg("///".join)
    return pd.concat([pairs[~repeated], joined]).set_index("probe")["gene"]
