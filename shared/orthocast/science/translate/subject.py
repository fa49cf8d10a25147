"""The former names, until `compare` uses those of `contrast`."""

from orthocast.science.translate.contrast import AnimalContrast as Subject
from orthocast.science.translate.contrast import ensemble_columns

__all__ = ["Subject", "ensemble_columns"]
