"""How files name a species."""

from orthocast.science.dataset import SPECIES, Species

TAXA: dict[str, Species] = {"10090": "mouse", "10116": "rat", "9544": "macaque", "9606": "human"}
_NAMES: dict[str, Species] = {
    "mus musculus": "mouse",
    "rattus norvegicus": "rat",
    "macaca mulatta": "macaque",
    "rhesus macaque": "macaque",
    "homo sapiens": "human",
    **{species: species for species in SPECIES},
}


def species_named(organism: str) -> Species | None:
    """From its English or Latin name, which a subspecies or strain may follow."""
    return _NAMES.get(" ".join(organism.lower().split()[:2]))
