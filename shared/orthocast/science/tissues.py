"""The names people give to tissues."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from orthocast.errors import InputError

MAX_LENGTH = 200
MISSPELT = 0.75  # how alike two spellings are, from 0 to 1

_SYNONYMS = {
    "adipose": "fat, bat, wat, ewat, iwat, adipocyte",
    "airway": "nasal, nasopharynx, nasopharyngeal, trachea, bronchus, bronchial",
    "artery": "aorta, aortic, arterial, arteries, carotid, vessel, blood vessel, vascular",
    "bladder": "urothelium",
    "blood": "pbmc, leukocyte, leucocyte, lymphocyte, monocyte, neutrophil, buffy coat",
    "bone marrow": "marrow",
    "brain": "cortex, neocortex, hippocampus, hippocampal, cerebellum, cerebral, striatum, "
    "hypothalamus, thalamus, amygdala, midbrain, forebrain, substantia nigra, cns, "
    "lateral ventricle, third ventricle",
    "endometrium": "uterus, uterine, endometrial",
    "gut": "colon, colonic, intestine, intestinal, bowel, ileum, jejunum, duodenum, caecum, cecum, "
    "rectum, colorectal, stomach, gastric, gastrointestinal",
    "head and neck": "oral, tongue, larynx, pharynx",
    "heart": "cardiac, myocardium, myocardial, ventricle, atrium",
    "islet": "pancreatic islet, pancreas islet, beta cell",
    "joint": "synovium, synovial, cartilage, knee, ankle",
    "kidney": "renal, glomerulus, glomeruli, glomerular, tubule",
    "liver": "hepatic, hepatocyte",
    "lung": "pulmonary, alveolar",
    "muscle": "gastrocnemius, quadriceps, soleus, tibialis, vastus, diaphragm",
    "pancreas": "pancreatic",
    "prostate": "prostatic",
    "skin": "epidermis, dermis, cutaneous, dermal",
    "thyroid": "",
    # Listed so that their last word is not taken for another tissue.
    "adrenal": "",
    "gall bladder": "gallbladder",
    "smooth muscle": "",
}
# Right as they are, though close to another name.
_OTHER_TISSUES = (
    "bone, brainstem, breast, ilium, nerve, retina, spleen, tendon, thymus, ureter, urethra"
)
_USUAL_NAME = {
    name: usual
    for usual, names in _SYNONYMS.items()
    for name in (usual, *names.split(", "))
    if name
}


def find_tissue(name: str, known: Collection[str]) -> str | None:
    """The one of the `known` tissues that `name` means."""
    wanted = usual_name(name[:MAX_LENGTH])
    return next((tissue for tissue in known if usual_name(tissue) == wanted), None)


def require_spelling(name: str, known: Collection[str]) -> None:
    """A name that is nearly a tissue's is a slip. Any other may be a tissue that we lack."""
    words = _words(name[:MAX_LENGTH])
    names = {*_USUAL_NAME, *_OTHER_TISSUES.split(", "), *map(_words, known)}
    if usual_name(words) in names or words.endswith((" cell", " cells")):
        return
    if near := difflib.get_close_matches(words, sorted(names), 1, MISSPELT):
        raise InputError("UNKNOWN_TISSUE", f"{name[:80]!r} is no tissue; did you mean {near[0]}?")


def _words(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).lower().replace("&", " and ")
    return " ".join(re.findall(r"[^\W_]+", plain))


@lru_cache(maxsize=512)
def usual_name(name: str) -> str:
    """The first phrase that names a tissue decides, so "renal cortex" is kidney."""
    words = re.sub(r"\b(high|low) fat\b", r"\1-fat", _words(name)).split()  # a diet
    for start in range(len(words)):
        for stop in range(min(len(words), start + 3), start, -1):
            phrase = " ".join(words[start:stop])
            if usual := _USUAL_NAME.get(phrase) or _USUAL_NAME.get(phrase.removesuffix("s")):
                return usual
    return _words(name)
