import numpy as np
import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.tables import Upload
from orthocast.notes import warnings_in
from tests.formats.test_results import KO, laid_out

COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(KO[["mean"] * 6]), columns=list("abcdef"))
RESULTS = laid_out("gene=gene|logFC=fc|p=p")
TEXTS = {
    "counts": COUNTS.set_axis(KO["gene"]).to_csv(),
    "every digit": RESULTS.to_csv(index=False),
    "six digits": RESULTS.to_csv(index=False, float_format="%g"),
    "four decimals": laid_out("gene=gene|logFC=fc|t=t").to_csv(index=False, float_format="%.4f"),
}


def outcomes(text, lost):
    """Of the text up to each of its last 40 rows, less `lost` characters and the line ending."""
    found = []
    for end in [at for at, character in enumerate(text) if character == "\n"][-40:]:
        try:
            notes = read_dataset(Upload("file", text[: end - lost].encode())).notes
            found.append("warned" if warnings_in(notes) else "read")
        except InputError:
            found.append("refused")
    return pd.Series(found)


@pytest.mark.parametrize("kind", TEXTS)
def test_a_whole_file_needs_no_last_line_ending(kind):
    assert (outcomes(TEXTS[kind], 0) == "read").mean() > 0.9


@pytest.mark.parametrize(
    ("kind", "lost"), [("counts", 1), ("every digit", 8), ("six digits", 3), ("four decimals", 1)]
)
def test_a_file_that_is_cut_inside_a_number_is_refused(kind, lost):
    assert (outcomes(TEXTS[kind], lost) == "refused").mean() > 0.8
