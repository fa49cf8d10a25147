"""The names people give to diseases and treatments."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher

from orthocast.errors import InputError
from orthocast.wording import listing

MAX_LENGTH = 200
NEAREST = 3
NEAR = 0.6  # the likeness under which a name is no help

# A subtype is listed where the atlas's studies include it. The first synonym is the full name.
_SYNONYMS = {
    "acute_exercise": "acute exercise bout, exercise",
    "als": "amyotrophic lateral sclerosis, motor neuron disease, motor neurone disease, MND, "
    "Lou Gehrig's disease",
    "alzheimer": "Alzheimer's disease, Alzheimer's, Alzheimer dementia, AD",
    "brain_aging": "ageing brain, aged brain",
    "colorectal_cancer": "colorectal carcinoma, colon cancer, rectal cancer, bowel cancer, "
    "colon adenocarcinoma, colon carcinoma, CRC",
    "dexamethasone": "glucocorticoid, corticosteroid, dex",
    "heart_failure": "failing heart, cardiac failure, dilated cardiomyopathy, DCM, HFrEF, HF, "
    "congestive heart failure, CHF",
    "hypoxia": "low oxygen",
    "ibd": "inflammatory bowel disease, ulcerative colitis, Crohn's disease, Crohn's, colitis, UC",
    "ifn_type1": "type I interferon, type 1 interferon, interferon alpha, interferon beta, "
    "IFN-alpha, IFN-beta, IFNa, IFNb",
    "ifng": "interferon gamma, IFN-gamma, type II interferon",
    "kidney_cancer": "renal cell carcinoma, renal cancer, clear cell renal cell carcinoma, ccRCC, "
    "kidney carcinoma, RCC",
    "liver_cancer": "hepatocellular carcinoma, hepatoma, HCC",
    "liver_fibrosis": "hepatic fibrosis, fibrotic liver",
    "muscle_aging": "ageing muscle, aged muscle, skeletal muscle ageing",
    "myotonic_dystrophy": "myotonic dystrophy type 1, Steinert's disease, DM1",
    "nash": "nonalcoholic steatohepatitis, MASH, NAFLD, MASLD, MAFLD, steatohepatitis, "
    "NAFL, steatosis, hepatic steatosis, "
    "fatty liver, fatty liver disease, nonalcoholic fatty liver disease, "
    "metabolic dysfunction-associated steatohepatitis, "
    "metabolic dysfunction-associated steatotic liver disease",
    "obesity": "obese",
    "prostate_cancer": "prostate adenocarcinoma, prostate carcinoma",
    "psoriasis": "plaque psoriasis, psoriasis vulgaris",
    "pulmonary_fibrosis": "idiopathic pulmonary fibrosis, lung fibrosis, IPF",
    "rheumatoid_arthritis": "RA",
    "tgfb": "transforming growth factor beta, TGF-beta, TGF-beta 1, TGFB1",
    "thyroid_cancer": "papillary thyroid carcinoma, papillary thyroid cancer, thyroid carcinoma, "
    "PTC",
    "tuberculosis": "active tuberculosis, TB",
    "type2_diabetes": "type 2 diabetes mellitus, type II diabetes, T2D, T2DM",
}
_SPELLINGS = {"ageing": "aging", "α": "alpha", "β": "beta", "γ": "gamma"}


def _words(name: str) -> list[str]:
    text = re.sub(r"['’]s\b", "", unicodedata.normalize("NFKC", name).casefold())
    for variant, usual in _SPELLINGS.items():
        text = text.replace(variant, usual)
    return [word.removesuffix("s") if word[4:] else word for word in re.findall(r"[^\W_]+", text)]


def _key(name: str) -> str:
    """Equal for "Type-2 diabetes" and "type2_diabetes"."""
    return "".join(_words(name[:MAX_LENGTH]))


def synonyms_of(condition: str) -> list[str]:
    return _SYNONYMS[condition].split(", ") if condition in _SYNONYMS else []


_CONDITIONS = {_key(name): usual for usual in _SYNONYMS for name in (usual, *synonyms_of(usual))}


def usual_condition(name: str) -> str:
    """The atlas's name for a synonym; any other name as it is."""
    return _CONDITIONS.get(_key(name), name)


def find_condition(name: str, known: Sequence[str]) -> int:
    """The position of the one of the `known` conditions that `name` means."""
    keys = [_key(condition) for condition in known]
    # "MASLD/MASH" and "ulcerative colitis (UC)" name one condition twice.
    for parts in [name], filter(_key, re.split(r"[/()]", name[:MAX_LENGTH])):
        meant = {_key(usual_condition(part)) for part in parts}
        if len(meant) == 1 and meant <= {*keys}:
            return keys.index(meant.pop())
    key = _key(name)

    def likeness(condition: str) -> float:
        names = (condition, *synonyms_of(condition))
        return max(SequenceMatcher(None, key, _key(one)).ratio() for one in names)

    nearest = sorted(known, key=likeness, reverse=True)[:NEAREST]
    near = [one for one in nearest if likeness(one) >= NEAR] or nearest
    raise InputError(
        "UNKNOWN_DISEASE",
        f"The atlas has no {name[:80]!r}; the nearest names are {listing(near)}, and the atlas "
        "verb lists them all. For another disease, predict with `disease=other`, compare with "
        "`human=COHORT`, or add your cohorts to an atlas of your own.",
    )
