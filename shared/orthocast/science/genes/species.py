"""Which species a list of identifiers comes from.

Letter case proves nothing, so an identifier has a vote only where one species has it and another
does not. The votes are not equal. Rat symbols follow the mouse's, and all follow the human ones, so
a rat file is full of symbols that the table knows only for the mouse, while a mouse file has hardly
any of the rat's own, such as `RT1-Da`.
"""

from collections.abc import Mapping

import numpy as np

from orthocast.errors import InputError
from orthocast.notes import WarningNote
from orthocast.science.arrays import Mask
from orthocast.science.dataset import Species

Known = Mapping[Species, Mask]  # the identifiers that each species has

_FOLLOWER: dict[Species, Species] = {"mouse": "rat", "human": "macaque"}
# The votes that a follower needs for each of its leader's. Real mouse files reach 0.01.
_FOLLOWER_SHARE = 0.1
_RODENT_SHARE = 1 / 3
_STRAYS = 2  # votes that a stray symbol or two can explain


def likeliest_species(known: Known) -> Species:
    rodent, primate = (_within_family(known, leader) for leader in _FOLLOWER)
    rodent_votes, primate_votes = _votes(known, rodent, primate), _votes(known, primate, rodent)
    return rodent if rodent in known and rodent_votes >= _RODENT_SHARE * primate_votes else primate


def species_with_note(known: Known, given: Species | None) -> tuple[Species, str]:
    """The species, detected or else checked, and the note that says how sure that is."""
    found = likeliest_species(known)
    if given:
        return given, _checked(known, given, found)
    rivals = [one for one in known if one != found and not _is_told_from(known, found, one)]
    if rivals:
        return found, WarningNote(
            "SPECIES_ASSUMED",
            f"Species: assumed {found}, as the identifiers also fit {' and '.join(rivals)}; "
            "state it with `species`.",
        )
    return found, f"Species: {found}, detected from the gene identifiers."


def not_an_animal() -> InputError:
    """For human data where an animal's is needed."""
    return InputError(
        "WRONG_SPECIES",
        "This is human data, and an animal's is needed. If it is of macaques under human gene "
        "names, give `species=macaque`.",
    )


def _within_family(known: Known, leader: Species) -> Species:
    follower = _FOLLOWER[leader]
    enough = _votes(known, follower, leader) > _FOLLOWER_SHARE * _votes(known, leader, follower)
    return follower if enough and _is_told_from(known, follower, leader) else leader


def _checked(known: Known, given: Species, found: Species) -> str:
    against, in_favour = _votes(known, found, given), _votes(known, given, found)
    # Macaque reads are often annotated with human symbols.
    borrowed = (given, found) == ("macaque", "human") and against < known[given].sum()
    if borrowed or against <= _STRAYS:
        return f"Species: {given}."
    evidence = f"{against:,} identifiers exist only in {found}, {in_favour:,} only in {given}"
    if against > max(2 * in_favour, 0.01 * known[found].sum()):
        raise InputError("WRONG_SPECIES", f"This is {found} data, not {given}: {evidence}.")
    return WarningNote("SPECIES_DOUBTFUL", f"Species: {given}, as stated, although {evidence}.")


def _is_told_from(known: Known, one: Species, other: Species) -> bool:
    """Ids tell at once; a few symbols among many that both species have do not."""
    votes = _votes(known, one, other)
    return votes > min(_STRAYS, (np.count_nonzero(known.get(one, False)) - votes) / 2)


def _votes(known: Known, one: Species, other: Species) -> int:
    absent = np.False_
    own = known.get(one, absent) & ~known.get(other, absent)
    if "human" not in (one, other):  # any animal's gene may since have been given its human name
        own = own & ~known["human"]
    return int(np.count_nonzero(own))
