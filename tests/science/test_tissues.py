import pytest

from orthocast.errors import InputError
from orthocast.science.tissues import find_tissue, require_spelling

KNOWN = ["artery", "blood", "bone_marrow", "brain", "gut", "head_and_neck", "heart", "islet"]
KNOWN += ["kidney", "muscle", "pancreas"]


@pytest.mark.parametrize(
    ("name", "tissue"),
    [
        (" GUT ", "gut"),
        ("distal colon", "gut"),
        ("Bone-Marrow", "bone_marrow"),
        ("head & neck", "head_and_neck"),
        ("PBMCs", "blood"),
        ("blood vessel", "artery"),
        ("prefrontal cortex", "brain"),
        ("renal cortex", "kidney"),
        ("skeletal muscle", "muscle"),
        ("cardiac muscle", "heart"),
        ("pancreatic islets", "islet"),
        ("pancreas", "pancreas"),
        ("lateral ventricle", "brain"),
        ("high-fat diet, muscle", "muscle"),
        ("ｇｕｔ", "gut"),
        ("retina", None),
        ("adrenal cortex", None),
        ("smooth muscle", None),
        ("gall bladder", None),
    ],
)
def test_a_common_name_finds_its_tissue(name, tissue):
    assert find_tissue(name, [*KNOWN, "bladder"]) == tissue


@pytest.mark.parametrize(
    ("slip", "meant"),
    [("livr", "liver"), ("Kidny", "kidney"), ("lugn", "lung"), ("hipocampus", "hippocampus")],
)
def test_a_misspelt_tissue_is_an_error_with_a_suggestion(slip, meant):
    with pytest.raises(InputError, match=f"did you mean {meant}"):
        require_spelling(slip, KNOWN)


@pytest.mark.parametrize(
    "name", ["retina", "spleen", "ureter", "ovary", "testis", "T cell", "placenta", "spinal cord"]
)
def test_a_tissue_that_we_lack_is_no_slip(name):
    assert require_spelling(name, KNOWN) is None
