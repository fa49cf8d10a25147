"""AnnData, in memory or as an .h5ad file, and Cell Ranger's .h5."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from orthocast import limits
from orthocast.errors import InputError, PreconditionError
from orthocast.formats.single_cell.matrix import CellMatrix, Compressed, are_counts, blocks_of
from orthocast.formats.sources import File
from orthocast.wording import listing

try:
    import anndata.io
    import h5py
except ImportError as error:
    raise PreconditionError(
        "MISSING_EXTRA", "Reading .h5ad and .h5 files needs: pip install 'orthocast[cells]'"
    ) from error

_BYTES_PER_LABEL = 128  # as a Python string

Layers = dict[str, tuple[Any, pd.DataFrame]]  # each matrix, with its genes


def from_object(data: Any, layer: str | None) -> tuple[CellMatrix, str]:
    """The matrix of counts, and the name of its layer."""
    layers: Layers = {name: (each, data.var) for name, each in data.layers.items() if name}
    layers["X"] = _unbacked(data.X), data.var
    if data.raw is not None:
        layers["raw"] = _unbacked(data.raw.X), data.raw.var
    return _chosen("The AnnData", data.obs, layers, layer)


def open_hdf5(file: File) -> Any:
    return h5py.File(file.origin if isinstance(file.origin, Path) else file.open(), "r")


def from_store(name: str, store: Any, layer: str | None) -> tuple[CellMatrix, str]:
    if path := store.visititems_links(partial(_outside, store)):
        raise InputError("NOT_A_TABLE", f"{name} keeps {path} in another file; save it as one.")
    if "matrix/barcodes" in store:
        return _cell_ranger(name, store["matrix"]), "X"
    if not isinstance(store.get("obs"), h5py.Group) or "var" not in store:
        raise InputError(
            "NOT_A_TABLE",
            f"{name} is HDF5, but not an .h5ad of anndata 0.7 or later, or an .h5 of Cell Ranger "
            "3 or later; save it as .h5ad.",
        )
    paths = {name: (f"layers/{name}", "var") for name in store.get("layers", ())}
    paths |= {"X": ("X", "var"), "raw": ("raw/X", "raw/var")}
    frames = {path: _frame(store[path]) for path in ("obs", "var", "raw/var") if path in store}
    layers = {
        name: (_on_disk(store[path]), frames[genes])
        for name, (path, genes) in paths.items()
        if path in store
    }
    return _chosen(name, frames["obs"], layers, layer)


def _outside(store: Any, path: str, link: Any) -> str | None:
    """HDF5 can point into other files, which an upload must not be able to read."""
    item = store[path] if isinstance(link, h5py.HardLink) else None
    is_outside = isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)
    return path if is_outside or isinstance(link, h5py.ExternalLink) else None


def _frame(group: Any) -> pd.DataFrame:
    _will_hold(group)
    return anndata.io.read_elem(group)  # type: ignore[no-any-return]


def _will_hold(*items: Any) -> None:
    """A small file may declare arrays of any size."""

    def size(item: Any) -> int:
        if isinstance(item, h5py.Group):
            return sum(map(size, item.values()))
        return int(item.nbytes + _BYTES_PER_LABEL * item.size * (item.dtype.kind in "OS"))

    limits.will_hold(sum(map(size, items)))


def _unbacked(matrix: Any) -> Any:
    return _on_disk(matrix.group) if hasattr(matrix, "group") else matrix


def _on_disk(item: Any) -> Any:
    if isinstance(item, h5py.Dataset):
        return item
    return _compressed(item, item.attrs["shape"], item.attrs["encoding-type"][:3])


def _compressed(group: Any, shape: Any, layout: str) -> Compressed:
    cells, genes = map(int, shape)
    return Compressed(group["data"], group["indices"], group["indptr"], (cells, genes), layout)


def _chosen(
    name: str, cells: pd.DataFrame, layers: Layers, wanted: str | None
) -> tuple[CellMatrix, str]:
    """The layer that is `wanted`, or else the counts that cover most genes, or else X."""
    layers = {layer: each for layer, each in layers.items() if each[0] is not None}
    if not layers or (wanted is not None and wanted not in layers):
        raise InputError(
            "MISSING_LAYER",
            f"{name} has no matrix {wanted or 'X'!r}; it has {listing(layers, 20) or 'none'}.",
        )

    def merit(layer: str) -> tuple[bool, int, bool, bool]:
        matrix, genes = layers[layer]
        has_counts = all(map(are_counts, islice(blocks_of(matrix), 1)))
        is_named = "count" in layer.lower() or layer.lower() in ("umi", "umis")
        return has_counts, has_counts * len(genes), has_counts and is_named, layer == "X"

    for layer, (matrix, genes) in layers.items():
        if tuple(matrix.shape) != (len(cells), len(genes)):
            raise ValueError(f"the shape of {layer} is not that of the cells and genes")
    best = wanted or max(layers, key=merit)
    matrix, genes = layers[best]
    return CellMatrix(name, cells, genes, partial(blocks_of, matrix)), best


def _cell_ranger(name: str, group: Any) -> CellMatrix:
    """Genes by cells in compressed columns, which is cells by genes in compressed rows."""
    _will_hold(group["barcodes"], group["features"])
    fields = {"id": "gene_id", "name": "gene_name", "feature_type": "feature_types"}
    genes = pd.DataFrame({new: group["features"][old].asstr()[:] for old, new in fields.items()})
    cells = pd.DataFrame(index=group["barcodes"].asstr()[:])
    matrix = _compressed(group, (len(cells), len(genes)), "csr")
    return CellMatrix(name, cells, genes.set_index("gene_id"), partial(blocks_of, matrix))
