"""AnnData and 10x inputs. Only their readers load anndata, SciPy and numba."""

from collections.abc import Sequence

from orthocast.formats.sources import File, is_anndata

CELL_ROLES = ("sample", "cell_type", "layer")


def holds_cells(inputs: Sequence[object]) -> bool:
    return any(
        each.is_hdf5() or each.name.endswith((".mtx", ".mtx.gz"))
        if isinstance(each, File)
        else is_anndata(each)
        for each in inputs
    )
