"""Animal and human contrasts on one list of orthologs, and the pairs among them."""

from orthocast.science.compendium.collection import Compendium

__all__ = ["Compendium"]
