"""Conditions and gene sets, as a reader would write them."""

import re

from orthocast.science.atlas.names import synonyms_of

_ABBREVIATED = re.compile(r"\b(als|alzheimer|ibd|ifn[_ ]type1|ifng|nash|tgfb)\b")
_BUNDLED_SET = re.compile("^(HALLMARK|REACTOME|GOBP)_")
# A word with a digit or without a vowel is an abbreviation, and so are these.
_ABBREVIATION = re.compile(
    r".*\d.*|[^AEIOUY]+|I+|IV|AKT|ATP|[MRT]?[DR]NA|ECM|EGFR?|ERK?|JAK|KAPPAB|K?RAS|MAPK|MYC|"
    r"MTOR|STAT|TCA|TNFA|UV|VEGF"
)


def condition_name(name: str) -> str:
    """Such as "inflammatory bowel disease" for ibd."""
    spelt = _ABBREVIATED.sub(lambda short: synonyms_of(short[0].replace(" ", "_"))[0], name)
    return spelt.replace("_", " ")


def response_name(name: str) -> str:
    """A response of the model goes by the first of the conditions that it pools."""
    first, *others = name.split(" and ")
    return condition_name(first) + (" and others" if others else "")


def set_name(name: str) -> str:
    """Such as "TNFA signaling via NFKB". A user's own name stays as it is."""
    if not _BUNDLED_SET.match(name):
        return name
    words = name.split("_")[1:]
    text = " ".join(word if _ABBREVIATION.fullmatch(word) else word.lower() for word in words)
    return text[:1].upper() + text[1:]
