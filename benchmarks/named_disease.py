"""How well `predict` with a named disease foretells a human study that the atlas has not seen."""

import numpy as np
import pandas as pd

from benchmarks.measure import DATA, print_header, print_row
from orthocast.science.scoring.agreement import correlation, overlap
from orthocast.science.translate.calibration import calibrate
from scripts.public_studies import PublicStudies


def main() -> None:
    pairs = list(PublicStudies(DATA).left_out_examples())
    examples = [example for example, *_ in pairs]
    calibrations = {
        disease: calibrate([example for example in examples if example.disease != disease])
        for disease in {example.disease for example in examples}
    }
    rows = []
    for example, animal, human, studies in pairs:
        columns = calibrations[example.disease].columns(example.evidence, example.effect_size)
        truth, row = example.human_effect, {"disease": example.disease, "pooled": studies > 1}
        for name, values in {"animal": animal, **columns}.items():
            if name in ("animal", "typical", "prediction"):
                row[f"{name}: r"] = correlation(values, truth)
                row[f"{name}: overlap"] = overlap(values, human)
        rows.append(
            row | {"covered": np.mean((columns["low"] <= truth) & (truth <= columns["high"]))}
        )
    table = pd.DataFrame(rows)
    means = table.drop(columns="pooled").groupby("disease").mean()
    pooled = table[table.pop("pooled")].groupby("disease").mean().mean()
    print_header("disease", *means)
    for name, scores in [*means.iterrows(), ("mean", means.mean()), ("two studies left", pooled)]:
        print_row(name, *(f"{score:.3f}" for score in scores))


if __name__ == "__main__":
    main()
