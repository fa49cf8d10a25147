"""The answer, as it is stored and shown."""

from dataclasses import dataclass, field
from typing import Any, Literal

from orthocast.notes import warnings_in
from orthocast.science.applicability.forecast import USEFUL_R
from orthocast.science.scoring.thresholds import GRID

Verdict = Literal["likely", "uncertain", "unlikely", "no_signal", "unknown"]
Classifier = Literal["calibrated", "paper"]

NO_SIGNAL = 0.1
CLEAR_SIGNAL = 0.8
LIKELY = 2 / 3
UNLIKELY = 0.4

_CHANCES = {"likely": "is likely to", "uncertain": "may or may not", "unlikely": "is unlikely to"}
_WITHOUT_CHANCE = {
    "no_signal": "This experiment shows no signal, so the prediction holds no finding of its own.",
    "unknown": "This model has no estimate of how well its predictions agree with human studies.",
}


@dataclass(frozen=True)
class Applicability:
    """`probability` is that the prediction's r with a human study is at least USEFUL_R.

    Without `expected_r` (the paper's classifier, or a verdict stored by release 0.1.0), it is
    instead that translation beats reading the animal directly.
    """

    probability: float | None
    verdict: Verdict
    reasons: tuple[str, ...]
    tissue: str = ""  # the one used; empty for none
    clues: dict[str, float] = field(default_factory=dict)  # the figures behind the reasons
    votes: tuple[bool, ...] = ()  # of the paper's classifier, in the order of the threshold grid
    notes: tuple[str, ...] = ()
    expected_r: float | None = None
    expected_r_low: float | None = None
    expected_r_high: float | None = None

    @property
    def has_signal(self) -> bool:
        return self.verdict != "no_signal"

    @property
    def summary(self) -> str:
        if self.verdict in _WITHOUT_CHANCE:
            return _WITHOUT_CHANCE[self.verdict]
        chance, figure = _CHANCES[self.verdict], f"(probability {self.probability:.2f})"
        if self.expected_r is None:
            return (
                f"Translation {chance} be closer to the human disease than the mouse is {figure}."
            )
        return (
            f"The prediction {chance} agree with a human study at r ≥ {USEFUL_R} {figure}. Expect "
            f"r = {self.expected_r:.2f}, from {self.expected_r_low:.2f} to "
            f"{self.expected_r_high:.2f}."
        )

    def document(self) -> dict[str, Any]:
        """As plain JSON."""
        document: dict[str, Any] = {
            "probability": self.probability,
            "verdict": self.verdict,
            "summary": self.summary,
            "expected_r": self.expected_r,
            "expected_r_low": self.expected_r_low,
            "expected_r_high": self.expected_r_high,
            "reasons": list(self.reasons),
            "tissue": self.tissue or None,
            "clues": dict(sorted(self.clues.items())),
            "notes": list(self.notes),
            "warnings": warnings_in(self.notes),
        }
        if self.votes:
            document["thresholds"] = [
                {"qvalue": float(qvalue), "fold_change_share": float(share), "improves": vote}
                for qvalue, share, vote in zip(*GRID.values(), self.votes, strict=True)
            ]
        return document


def verdict_of(signal: float, probability: float | None) -> Verdict:
    if signal < NO_SIGNAL:
        return "no_signal"
    if probability is None:
        return "unknown"
    if probability >= LIKELY and signal >= CLEAR_SIGNAL:
        return "likely"
    return "uncertain" if probability > UNLIKELY else "unlikely"
