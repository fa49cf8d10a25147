import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from orthocast.errors import LimitError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.tables import Upload
from tests.formats.test_datasets import EXPECTED, SAVED, upload


def edited_workbook(old, new):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(SAVED["xlsx"])) as source,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return buffer.getvalue()


def repetitive_parquet():
    text = pa.DictionaryArray.from_arrays(np.zeros(100_000, dtype="int32"), ["x" * 2**20])
    table = pa.table({"gene": text, "a": np.zeros(len(text)), "b": np.zeros(len(text))})
    pq.write_table(
        table, buffer := io.BytesIO(), store_schema=False, dictionary_pagesize_limit=2**24
    )
    return buffer.getvalue()


BOMBS = {
    "gzip of rows": lambda: gzip.compress(b"A\t1\t2\n" * 2**20) * 1000,
    "gzip of one line": lambda: gzip.compress(b"0" * 2**24) * 1000,
    "gzip of a workbook": lambda: gzip.compress(b"PK\x03\x04" * 2**22) * 1000,
    "xlsx of padding": lambda: edited_workbook(b"<sheetData>", b"<sheetData>" + b" " * 2**25),
    "xlsx with a far cell": lambda: edited_workbook(b'r="D4"', b'r="XFD1048576"'),
    "Parquet of one long text": repetitive_parquet,
}


@pytest.mark.parametrize("kind", BOMBS)
def test_a_small_file_that_expands_hugely_is_refused_in_little_memory(kind, monkeypatch):
    bomb = Upload(kind, BOMBS[kind]())
    monkeypatch.setenv("ORTHOCAST_MAX_DECOMPRESSED_BYTES", str(50 * 2**20))
    tracemalloc.start()
    try:
        with pytest.raises(LimitError):
            read_dataset(bomb)
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "form", ["commas", "gzip", "xlsx", "Parquet with a column", "GCT 1.3", None]
)
@pytest.mark.parametrize("setting", ["ORTHOCAST_MAX_GENES", "ORTHOCAST_MAX_SAMPLES"])
def test_a_limit_names_its_setting(form, setting, monkeypatch):
    source = upload(SAVED[form]) if form else EXPECTED
    monkeypatch.setenv(setting, "2")
    with pytest.raises(LimitError, match=setting):
        read_dataset(source)
    monkeypatch.setenv(setting, "4")
    pd.testing.assert_frame_equal(read_dataset(source).values, EXPECTED)
