"""Running the network: read a prompt, then write tokens one at a time."""

from collections.abc import Iterator, Sequence
from threading import Event

import numpy as np
import onnxruntime
import psutil
from numpy.typing import NDArray

from memorylab.base.progress import Progress, unheard
from memorylab.base.settings import positive_number
from memorylab.base.stopping import raise_if_stopped
from memorylab.local.catalog import LocalModel
from memorylab.local.engine.checkpoint import widen
from memorylab.local.engine.install import EMBEDDINGS_FILE, GRAPH_FILE
from memorylab.local.engine.prefixes import Prefix, PrefixCache

CHUNK = 32  # prompt tokens per step: how often progress is shown and Stop is heard

Logits = NDArray[np.float32]


def thread_count() -> int:
    physical = psutil.cpu_count(logical=False) or 1
    return int(positive_number("MEMORYLAB_THREADS", max(physical, min(2, psutil.cpu_count() or 1))))


class Engine:
    """One loaded model. Not thread-safe: `host` runs its jobs one at a time."""

    def __init__(self, model: LocalModel) -> None:
        folder, options = model.converted_folder, onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / GRAPH_FILE), options, providers=["CPUExecutionProvider"]
        )
        shape = (model.vocabulary_size, model.hidden_size)
        self._embeddings = np.memmap(folder / EMBEDDINGS_FILE, dtype="<u2", mode="r", shape=shape)
        self.prefixes = PrefixCache(model)

    def read(
        self, prefix: Prefix, prompt: Sequence[int], stop: Event, progress: Progress = unheard
    ) -> Logits:
        """Read what `prefix` lacks of `prompt`, and give the scores for the token after it."""
        while True:
            start = len(prefix.tokens)
            raise_if_stopped(stop)
            progress(f"Reading the request: {start:,} of {len(prompt):,} tokens")
            is_last = len(prompt) - start <= CHUNK + 1  # never leave a lone token
            end = len(prompt) if is_last else start + CHUNK
            logits = self._step(prefix, prompt[start:end], start)
            prefix.tokens += prompt[start:end]
            if is_last:
                return logits

    def write(self, prefix: Prefix, logits: Logits, stop: Event) -> Iterator[int]:
        """The likeliest next token, again and again.

        Their keys and values are not added to `prefix.tokens`: single steps round differently from
        reading, so reusing them would let an earlier chat change a later reply.
        """
        position = len(prefix.tokens)
        while True:
            token = int(logits.argmax())
            yield token
            raise_if_stopped(stop)
            logits = self._step(prefix, [token], position)
            position += 1

    def _step(self, prefix: Prefix, tokens: Sequence[int], start: int) -> Logits:
        length = start + len(tokens)
        inputs = {
            "embeddings": widen(self._embeddings[list(tokens)])[np.newaxis],
            "last_position": np.array([length - 1], dtype=np.int32),
            "length": np.array(length, dtype=np.int32),
        }
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        for index, buffer in enumerate(prefix.buffers):  # past and present share memory, so nothing is copied
            place = ("cpu", 0, np.float32, buffer.shape, buffer.ctypes.data)
            binding.bind_input(f"past{index}", *place)
            binding.bind_output(f"present{index}", *place)
        self._session.run_with_iobinding(binding)
        return np.array(binding.get_outputs()[0].numpy()[0, 0], dtype=np.float32)
