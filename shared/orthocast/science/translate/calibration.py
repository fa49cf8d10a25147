"""How large a prediction should be and how far to trust it, learnt on held-out diseases.

Fitted are the weights of `typical` and `specific`, the intervals, `p_direction` and the forecast of
r. Intervals follow the gene's usual spread, and narrow by √(1 − r²). `p_direction` rises with the
prediction times the trust that r is positive. With n training diseases, both it and the verdict's
probability stay below (n + 1) / (n + 2).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from orthocast.science.applicability.forecast import Forecast, fit_forecast
from orthocast.science.applicability.verdict import NO_SIGNAL
from orthocast.science.arrays import Floats, Mask
from orthocast.science.scoring.agreement import correlation

COVERAGE = 0.9
LEAST_STRENGTH = 0.01  # noise keeps its ranking, at next to no size
PRIOR_WEIGHT = 0.02  # pulls the two weights towards 1, about as hard as one weak disease does
LARGEST_SHARE = 0.02
AGAINST_TYPICAL = -0.3  # the r of an experiment's part with a typical part that it runs against
_STEEPNESS = np.geomspace(0.5, 8, 17)
_BANDS = 200  # of predictions by size, in fitting the chance of the right sign


@dataclass(frozen=True)
class Evidence:
    """The parts of a prediction before they are weighed: (genes,) arrays."""

    typical: Floats
    mixed: Floats  # the known human responses that the experiment resembles
    own: Floats  # each gene's own change
    strength: float  # of the experiment's signal
    measured: Mask

    @property
    def credit(self) -> float:
        return max(self.strength, LEAST_STRENGTH)

    @property
    def specific(self) -> Floats:
        return self.credit * (self.mixed + self.own)

    @cached_property
    def typical_r(self) -> float:
        """Zero without a stated disease, or without a signal."""
        if self.strength < NO_SIGNAL or not self.typical.any():
            return 0.0
        return correlation(self.specific[self.measured], self.typical[self.measured])

    @property
    def is_opposed(self) -> bool:
        return self.typical_r < AGAINST_TYPICAL


@dataclass(frozen=True)
class Example:
    """A held-out pair, on genes that both sides measured."""

    disease: str
    evidence: Evidence
    effect_size: Floats  # each gene's usual one
    human_effect: Floats


@dataclass(frozen=True)
class Calibration:
    """The defaults stand for a model that was never tried on held-out diseases."""

    typical_weight: float = 1.0
    specific_weight: float = 1.0
    half_width: float = 1.65  # of the 90% interval, for a usual gene and an r of zero
    sign_ceiling: float = 0.35  # the chance of the right sign levels off at a half plus this
    sign_steepness: float = 1.3
    forecast: Forecast | None = None

    def size(self, evidence: Evidence) -> float:
        """The spread over genes of what human studies back, which foretells r.

        A weak signal counts in full, since r takes no notice of scale.
        """
        weight = self.specific_weight * (evidence.strength >= NO_SIGNAL)
        prediction = self.typical_weight * evidence.typical + weight * evidence.mixed
        return float(prediction[evidence.measured].std())

    def trusted_size(self, evidence: Evidence) -> float:
        """Two parts that contradict each other give no ground for trust."""
        return 0.0 if evidence.is_opposed else self.size(evidence)

    def columns(self, evidence: Evidence, effect_size: Floats) -> dict[str, Floats]:
        """`prediction low high p_direction typical specific`, each (genes,)."""
        typical = self.typical_weight * evidence.typical
        specific = self.specific_weight * evidence.specific
        prediction = typical + specific
        # Effects have a variance of 1 over genes, of which a prediction explains r².
        size, forecast = self.trusted_size(evidence), self.forecast
        r, trust = (forecast.expected_r(size), forecast.trust(size)) if forecast else (0, 1)
        sizes = effect_size.astype(float)
        margin = self.half_width * np.sqrt(1 - r**2) * sizes / sizes[evidence.measured].mean()
        sureness = np.tanh(self.sign_steepness * trust * np.abs(prediction))
        return {
            "prediction": prediction,
            "low": prediction - margin,
            "high": prediction + margin,
            "p_direction": 0.5 + self.sign_ceiling * sureness,
            "typical": typical,
            "specific": specific,
        }


def calibrate(examples: Sequence[Example]) -> Calibration:
    """Each disease counts once."""
    diseases = [example.disease for example in examples]
    counts = Counter(diseases)
    lengths = np.array([len(example.human_effect) for example in examples])
    weight = (1 / lengths / [counts[name] for name in diseases]).repeat(lengths)
    evidence = [example.evidence for example in examples]
    parts = np.hstack([(one.typical, one.specific) for one in evidence]).astype(float)
    human = np.concatenate([example.human_effect for example in examples])

    gram = parts * weight @ parts.T + PRIOR_WEIGHT * np.eye(2)
    # A few unlucky pairs must not silence the experiment, or reverse it.
    weights = np.linalg.solve(gram, parts * weight @ human + PRIOR_WEIGHT).clip(0.1)
    prediction, weighed = weights @ parts, Calibration(float(weights[0]), float(weights[1]), 1)

    predictions = np.split(prediction, lengths.cumsum()[:-1])
    r = [correlation(p, e.human_effect) for p, e in zip(predictions, examples, strict=True)]
    sizes = [weighed.size(one) for one in evidence]
    forecast = fit_forecast(np.array(sizes), np.array(r), diseases)
    weighed = replace(weighed, forecast=forecast)

    highs = np.concatenate([weighed.columns(e.evidence, e.effect_size)["high"] for e in examples])
    misses = np.abs(human - prediction) / (highs - prediction)
    half_width = float(np.quantile(misses, COVERAGE, weights=weight, method="inverted_cdf"))
    trust = np.repeat([forecast.trust(weighed.trusted_size(one)) for one in evidence], lengths)
    is_right = prediction * human > 0
    ceiling, steepness = _fit_signs(trust * np.abs(prediction), is_right, weight, len(counts))
    return replace(weighed, half_width=half_width, sign_ceiling=ceiling, sign_steepness=steepness)


def _fit_signs(size: Floats, is_right: Mask, weight: Floats, diseases: int) -> tuple[float, float]:
    """The least-squares ceiling and steepness of ½ + ceiling · tanh(steepness · size)."""
    band = np.minimum(size * _BANDS / 4, _BANDS).astype(int)
    mass, sizes, excess = (np.bincount(band, weight * x) for x in (1, size, is_right - 0.5))
    mass = np.maximum(mass, 1e-12)
    curves = np.tanh(np.outer(_STEEPNESS, sizes / mass))
    products, squares = curves @ excess, np.maximum(curves**2 @ mass, 1e-12)
    # No prediction is surer than the largest ones have proved to be. Genes fail together, so the
    # rule of succession counts diseases, as it does for the verdict.
    largest = mass.cumsum() > (1 - LARGEST_SHARE) * mass.sum()
    proved = max(excess[largest].sum() / mass[largest].sum(), 0) * diseases / (diseases + 2)
    ceilings = (products / squares).clip(0, proved)
    best = np.argmin(ceilings**2 * squares - 2 * ceilings * products)
    return float(ceilings[best]), float(_STEEPNESS[best])
