"""The trainer service: compendia, models and evaluations, as long-running operations."""

import numpy as np

from orthocast.science.translate.lasso import fit_lines
from orthocast_services.runtime.service import Service


def compile_kernels() -> None:
    animal, human = np.random.default_rng(0).normal(size=(2, 12, 4))
    fit_lines(animal, human, np.arange(12) % 3, np.ones((2, 12), np.int64), 1.0)


SERVICE = Service({}, warm=compile_kernels)
