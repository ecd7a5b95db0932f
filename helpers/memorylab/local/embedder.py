"""Text to a vector of its meaning, with all-MiniLM-L6-v2 on ONNX Runtime."""

import base64
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray

from memorylab.base.stopping import raise_if_stopped
from memorylab.base.text import well_formed
from memorylab.local import recordings
from memorylab.local.downloads import fetch, pinned

WEIGHTS = pinned("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
VOCABULARY = pinned(WEIGHTS.repo, "tokenizer.json")
MAX_TOKENS = 256  # the model ignores the rest of a longer text


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """One unit-length row per text, so a dot product is the cosine similarity."""
    return np.array([_embed_one(text) for text in texts], dtype=np.float32)


@lru_cache(maxsize=50_000)
def _embed_one(text: str) -> NDArray[np.float16]:
    raise_if_stopped()
    question = {"kind": "embedding", "model": WEIGHTS.revision, "text": text}
    packed, _ = recordings.recorded_or_run(question, lambda: base64.b64encode(_run(text).tobytes()).decode())
    return np.frombuffer(base64.b64decode(packed), dtype="<f2")


def _run(text: str) -> NDArray[np.float16]:
    # One text per run: this model quantises per batch, so neighbours would change the vector.
    session, vocabulary = _load()
    encoding = vocabulary.encode(
        well_formed(text), padding=None, truncation=tokenizers.Truncation(MAX_TOKENS)
    )
    ids = np.array([encoding.ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean), dtype="<f2")


@cache
def _load() -> tuple[Any, "tokenizers.CompiledTokenizer"]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a sentence is too small a job to share
    session = onnxruntime.InferenceSession(str(fetch(WEIGHTS)), options, providers=["CPUExecutionProvider"])
    return session, tokenizers.Tokenizer.from_file(fetch(VOCABULARY)).compile()
