import gc
import html
import pickle
import re
import weakref

import pandas as pd
import pytest

import orthocast
from tests.experiments import log_matrix, symbols

ARMS = ["vehicle"] * 3 + ["drug"] * 3 + ["healthy"] * 3
CALLS = {
    "predict": lambda verbs, **report: verbs.predict(log_matrix(), **report),
    "compare": lambda verbs, **report: verbs.compare(log_matrix(), up=symbols(50), **report),
    "rescue": lambda verbs, **report: verbs.rescue(
        matrix := log_matrix(3, 6),
        samples=pd.DataFrame({"sample": matrix.columns, "arm": ARMS}),
        group="arm",
        **report,
    ),
}


def shown(table):
    return html.unescape(re.search(r'srcdoc="([^"]*)"', table._repr_html_())[1]).encode()


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_table_shows_the_same_report_here_and_from_a_server(call, client, tmp_path):
    here, there = call(orthocast), call(client)
    assert type(here) is type(there) is pd.DataFrame
    pd.testing.assert_frame_equal(here, there)
    call(client, report=tmp_path / "r.html")
    assert shown(here) == shown(there) == (tmp_path / "r.html").read_bytes()


def test_a_part_of_a_table_or_a_changed_one_is_shown_plainly():
    table = orthocast.predict(log_matrix())
    others = [table.head(), table[["prediction"]], table.copy(), pickle.loads(pickle.dumps(table))]
    table["mine"] = 1
    for each in *others, table:
        assert each._repr_html_().startswith("<div>")


def test_a_table_that_is_not_shown_renders_nothing_and_lets_its_input_go(monkeypatch):
    monkeypatch.setattr("orthocast.usecases.report.prediction_report", None)
    matrix = log_matrix()
    table, source = orthocast.predict(matrix), weakref.ref(matrix)
    del matrix
    gc.collect()
    assert (len(table), source()) == (3200, None)
