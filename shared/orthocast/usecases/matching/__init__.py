"""Indexing experiments, and finding their matches in another species."""

from orthocast.usecases.matching.indexing import INDEX

__all__ = ["INDEX"]
