"""What independent human studies of a disease or a treatment agree on."""

from orthocast.science.atlas.collection import Atlas

__all__ = ["Atlas"]
