import numpy as np
import pandas as pd
import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from hypothesis import given
from hypothesis import strategies as st

from orthocast.errors import InputError
from orthocast.v1.table_pb2 import Table, Texts
from orthocast.wire.table import frame_of, parts_of, table_of

INTEGERS = st.integers(-(2**63), 2**63 - 1)
CELLS = {
    "float64": st.floats(),
    "float32": st.floats(width=32),
    "Float64": st.none() | st.floats(allow_nan=False),
    "int64": INTEGERS,
    "int8": st.integers(-128, 127),
    "Int64": st.none() | INTEGERS,
    "bool": st.booleans(),
    "boolean": st.none() | st.booleans(),
    "str": st.none() | st.text(),
    "object": st.text(),
}


@st.composite
def frames(draw):
    rows = draw(st.integers(0, 4))
    columns = {
        dtype: pd.Series(draw(st.lists(CELLS[dtype], min_size=rows, max_size=rows)), dtype=dtype)
        for dtype in draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, unique=True))
    }
    frame = pd.DataFrame(columns)
    if draw(st.booleans()):
        frame.index = pd.Index([f"row {row}" for row in range(rows)], dtype="str", name="gene")
    frame.attrs = draw(st.dictionaries(st.text(), st.lists(st.none() | st.integers() | st.text())))
    return frame


def sent(frame):
    return [Table.FromString(part.SerializeToString()) for part in parts_of(frame)]


@given(frames())
def test_any_frame_comes_back_exactly(frame):
    back = frame_of(sent(frame))
    pd.testing.assert_frame_equal(back, frame, check_exact=True)
    assert back.attrs == frame.attrs


@pytest.mark.parametrize("indexed", [False, True])
def test_a_large_frame_travels_in_parts_that_any_client_takes(indexed):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50_000, 20))).add_prefix("s")
    frame["id"] = pd.array([None, *range(49_999)], "Int64")
    frame["text"] = "long " * 20
    frame = frame.set_index("text") if indexed else frame
    frame.attrs["notes"] = ["once"]
    parts = sent(frame)
    assert max(part.ByteSize() for part in parts) < 4 * 2**20
    assert [bool(part.attributes_json) for part in parts[:2]] == [True, False]
    pd.testing.assert_frame_equal(frame_of(parts), frame, check_exact=True)


@pytest.mark.parametrize("longest", [127, 128, 255, 16_383, 16_384, 2**21])
def test_texts_of_any_length_are_encoded_as_protobuf_would(longest):
    texts = ["", "é", "x" * longest, "a"]
    (column,) = table_of(pd.DataFrame({"text": texts}).iloc[1:].reset_index(drop=True)).columns
    assert column.texts.SerializeToString() == Texts(values=texts[1:]).SerializeToString()


def test_other_clients_see_plain_numbers():
    (column,) = MessageToDict(table_of(pd.DataFrame({"effect": [1.5, -2.0]})))["columns"]
    assert column["doubles"] == {"values": [1.5, -2.0]}


@pytest.mark.parametrize(
    "table",
    [
        {"columns": [{"name": "a"}]},
        {"columns": [{"name": "a", "texts": {"values": ["x"]}, "missing_rows": [7]}]},
        {"columns": [{"name": "a", "texts": {"values": ["x"]}, "dtype": "float64"}]},
        {"columns": [{"name": "a", "texts": {}}, {"name": "b", "doubles": {"values": [1]}}]},
        {"columns": [{"name": "a", "texts": {}}, {"name": "a", "texts": {}}]},
        {"attributes_json": "[1"},
        {"attributes_json": "1"},
    ],
)
def test_a_malformed_table_is_the_senders_error(table):
    with pytest.raises(InputError):
        frame_of([ParseDict(table, Table())])
