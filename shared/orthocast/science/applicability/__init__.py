"""How well a prediction is likely to agree with a human study, and why."""
