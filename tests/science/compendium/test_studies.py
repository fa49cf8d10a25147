import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.science.compendium.studies import checked_studies


def test_tissues_get_their_usual_names():
    tissues = ["Colon", "gut", "bone marrow", "Optic nerve", ""]
    table = pd.DataFrame({"id": range(5), "species": "mouse", "disease": "x", "tissue": tissues})
    usual = ["gut", "gut", "bone_marrow", "optic_nerve", ""]
    assert checked_studies(table)["tissue"].tolist() == usual


def test_a_design_is_a_disease_unless_it_says_treatment():
    table = pd.DataFrame(
        {"id": [1, 2], "species": "rat", "disease": "x", "design": ["", "Treatment"]}
    )
    assert checked_studies(table)["design"].tolist() == ["disease", "treatment"]
    with pytest.raises(InputError, match="disease or treatment as their design: 1, 2"):
        checked_studies(table.assign(design="paired"))
