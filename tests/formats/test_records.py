import gzip

import numpy as np
import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.formats.records import read_records
from orthocast.formats.sources import Upload


def test_reads_lists_and_profiles_as_people_save_them():
    text = (
        '\ufeff{"ID": 7, "Species": "Mus musculus", "up": ["Actb", 11461], "down": ["Il6"]}\r\n\r\n'
        '{"id": "b", "title": " Lung ", "summary": null, "profile": {"IL6": -2, "TNF": null},"x":1}'
    )
    lists, profile = read_records(Upload("r.jsonl.gz", gzip.compress(text.encode())))
    assert (lists.id, lists.species, lists.genes) == ("7", "mouse", ["Actb", "11461", "Il6"])
    assert lists.values.tolist() == [1, 1, -1]
    assert (profile.species, profile.text, profile.genes) == (None, "Lung", ["IL6", "TNF"])
    np.testing.assert_array_equal(profile.values, [-2, np.nan])


def test_a_frame_may_have_gaps():
    first, second = read_records(
        pd.DataFrame([{"id": "a", "up": ["Il6"]}, {"id": "b", "title": "t"}])
    )
    assert (first.text, first.genes, second.text, second.genes) == ("", ["Il6"], "t", [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("id\ttitle", "not one valid JSON object"),
        ('[{"id": "b"}]', "not one valid JSON object"),
        ('{"id": "b", "title": "\\ud800"}', "not one valid JSON object"),
        ('{"title": "lung"}', "no id"),
        ('{"id": "b", "species": "dog"}', "not 'dog'"),
        ('{"id": "b", "title": ["lung"]}', "title must be text"),
        ('{"id": "b", "up": "Il6"}', "up must be a list"),
        ('{"id": "b", "profile": {"Il6": "high"}}', "genes to numbers"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(line, cause):
    with pytest.raises(InputError, match=f"Line 2 of r.jsonl: .*{cause}"):
        read_records(Upload("r.jsonl", f'{{"id": "a"}}\n{line}\n'.encode()))


def test_an_empty_file_is_refused():
    with pytest.raises(InputError, match="no records"):
        read_records(Upload("r.jsonl", b"\n"))
