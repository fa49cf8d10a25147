"""The optional sentence encoder: all-MiniLM-L6-v2, run by ONNX Runtime.

Only the environment chooses the model. An index or a request never does.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from orthocast.artifacts.archive import content_hash
from orthocast.errors import PreconditionError, UnavailableError
from orthocast.runner import Runner
from orthocast.science.arrays import Floats, Ints
from orthocast.science.matching.lexicon import Lexicon
from orthocast.science.matching.sparse import unit_rows
from orthocast.science.matching.words import plain, stems

FOLDER_SETTING = "ORTHOCAST_ENCODER_FOLDER"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
MAX_TOKENS = 256
TEXTS_PER_TASK = 128


@dataclass(frozen=True)
class _Model:
    tokenizer: Any
    session: Any
    digest: str


def encoder_digest() -> str:
    """The hash of the weights, by which an index knows its encoder."""
    return _model().digest


def encode(texts: Sequence[str], *, lexicon: Lexicon, runner: Runner) -> Floats:
    starts = range(0, len(texts), TEXTS_PER_TASK)
    tasks = [texts[start : start + TEXTS_PER_TASK] for start in starts]
    vectors: Floats = np.concatenate(
        runner.here().map("Encoding text", partial(_encode, lexicon), tasks)
    )
    return vectors


def _encode(lexicon: Lexicon, texts: Sequence[str]) -> Floats:
    model = _model()
    vectors: Floats = np.zeros((len(texts), DIMENSIONS), np.float32)
    for row, text in enumerate(texts):
        ids = np.array([model.tokenizer.encode(text).ids], np.int64)
        inputs = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = model.session.run(None, {"input_ids": ids, **inputs})[0][0, 1:-1]
        pieces = model.tokenizer.decode_tokens(ids[0, 1:-1].tolist())
        vectors[row] = _piece_weights(pieces, lexicon) @ states if pieces else 0
    return unit_rows(vectors)


def _piece_weights(pieces: list[str], lexicon: Lexicon) -> Floats:
    """Each word's weight, shared among its pieces, so that the disease outweighs the protocol."""
    word_of_piece: Ints = np.cumsum([not piece.startswith("##") for piece in pieces]) - 1
    words = " ".join(pieces).replace(" ##", "").split(" ")
    terms = pd.Index(stems([plain(word).strip() for word in words]))
    weights = np.where(terms == "", 0, lexicon.weights(terms))
    shared: Floats = weights / np.sqrt(np.bincount(word_of_piece))
    return shared[word_of_piece]


@cache
def _model() -> _Model:
    try:
        import onnxruntime
        import tokenizers
    except ImportError as error:
        raise PreconditionError(
            "NO_ENCODER", "The sentence encoder needs `pip install 'orthocast[encoder]'`."
        ) from error

    weights = _file("onnx/model.onnx").read_bytes()
    tokenizer = tokenizers.Tokenizer.from_file(str(_file("tokenizer.json")))
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MAX_TOKENS)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the runner spreads texts over the cores
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    return _Model(tokenizer.compile(), session, content_hash(weights))


def _file(name: str) -> Path:
    if folder := os.environ.get(FOLDER_SETTING):
        if not Path(folder, name).is_file():
            raise PreconditionError("NO_ENCODER", f"{FOLDER_SETTING} has no {name}.")
        return Path(folder, name)
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except OSError as error:
        raise UnavailableError(
            "ENCODER_UNAVAILABLE",
            f"Could not download {REPOSITORY}; set {FOLDER_SETTING} to a copy of it.",
        ) from error
