"""What a command does with a verb's result."""

from collections.abc import Callable
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from orthocast.cli.console import emit_json, print_notes, wants_json
from orthocast.errors import InputError
from orthocast.formats.writing import write_table
from orthocast.verbs.result import Result
from orthocast.verbs.verb import Verb


def gives_artifact(verb: Verb) -> bool:
    """Whether the command saves the result as it is, and so needs a file for it."""
    return is_dataclass(verb.gives) and not hasattr(verb.gives, "document")


def present(verb: Verb, result: Result[Any], output: Path | None) -> None:
    _OWN_WAYS.get(verb.name, _plainly)(result, output)


def _plainly(result: Result[Any], output: Path | None) -> None:
    if isinstance(result.value, pd.DataFrame):
        write_table(result.value, output)
    elif isinstance(result.value, dict):
        emit_json(result.value, output)
    elif output is not None:
        from orthocast.usecases.storage import save

        save(result.value, output)
    print_notes(result.notes)


def _explanation(result: Result[pd.DataFrame], output: Path | None) -> None:
    if wants_json(output):
        table = result.value
        return _plainly(Result({"rows": table.to_dict("records"), **table.attrs}), output)
    return _plainly(result, output)


def _evaluation(result: Result[Any], output: Path | None) -> None:
    evaluation = result.value
    if wants_json(output):
        emit_json(evaluation.document(), output)
    else:
        write_table(evaluation.frame(), output)
    summary = evaluation.summary().set_index(["design", "predictor"]).filter(regex="(r|overlap)$")
    print_notes([*result.notes, summary.round(3).to_string()])


def _series(result: Result[pd.DataFrame], output: Path | None) -> None:
    _plainly(result, output)
    if output is None or not output.is_file():
        print_notes(["Give -o FILE to get the sample sheet too."])
        return
    samples = pd.DataFrame(result.value.attrs["samples"])
    sheet = output.with_name(f"{Path(output.name.removesuffix('.gz')).stem}.samples.tsv")
    write_table(samples, sheet)
    groups = [str(name) for name, cells in samples.items() if 1 < cells.nunique() <= len(cells) / 2]
    print_notes(
        [f"Wrote {sheet} for --samples. Columns for --group: {', '.join(groups) or 'none'}."]
    )


def _summary(result: Result[pd.DataFrame], output: Path | None) -> None:
    print_notes(result.notes)
    summary = result.value
    if len(failed := summary[summary["status"] == "failed"]):
        first = failed.iloc[0]
        raise InputError(
            "EXPERIMENTS_FAILED",
            f"{len(failed):,} of {len(summary):,} experiments failed; the first, "
            f"{first['id']!r}: {first['cause']}",
        )


_OWN_WAYS: dict[str, Callable[[Result[Any], Path | None], None]] = {
    "explain": _explanation,
    "evaluate": _evaluation,
    "fetch": _series,
    "batch": _summary,
}
