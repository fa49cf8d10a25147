"""An evaluation as an artifact."""

from orthocast.artifacts.archive import Kind
from orthocast.science.evaluation.results import Evaluation

EVALUATION = Kind("evaluation", Evaluation)
