"""The models we can run, pinned to the publisher's revisions. Their shapes are from each config.json."""

from dataclasses import dataclass
from pathlib import Path

from memorylab.base.settings import setting
from memorylab.local.downloads import HubFile, pinned
from memorylab.local.tokenizer import Tokenizer

# Part of every recording's key and of the converted folder's name: raise it when replies could change.
ENGINE_VERSION = 1
LOCAL_WINDOW = 2048
LONGEST_WINDOW = 8192


@dataclass(frozen=True)
class LocalModel:
    shards: tuple[HubFile, ...]
    tokenizer: Tokenizer
    ram_needed: float
    converted_size: float
    layers: int
    heads: int
    kv_heads: int
    rope_theta: float
    head_size: int = 64
    vocabulary_size: int = 49_152
    norm_epsilon: float = 1e-5
    unrotated_layers: range = range(0)
    bulk_bits: int = 8  # of every matrix but QKV and the output head, which always have 8

    @property
    def id(self) -> str:
        return self.shards[0].repo.split("/")[1]

    @property
    def revision(self) -> str:
        return self.shards[0].revision

    @property
    def download_size(self) -> int:
        return sum(shard.size for shard in self.shards)

    @property
    def hidden_size(self) -> int:
        return self.heads * self.head_size

    @property
    def converted_folder(self) -> Path:
        return self.shards[0].folder / f"onnx-v{ENGINE_VERSION}"


_SMOLLM3, _SMOLLM2 = "HuggingFaceTB/SmolLM3-3B", "HuggingFaceTB/SmolLM2-{}-Instruct"
_SMOLLM3_TOKENIZER = Tokenizer(
    pinned(_SMOLLM3, "tokenizer.json"),
    markers=("<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>"),
)
_SMOLLM2_TOKENIZER = Tokenizer(pinned(_SMOLLM2.format("1.7B"), "tokenizer.json"))

MODELS = {
    "local": LocalModel(
        tuple(pinned(_SMOLLM3, f"model-0000{part}-of-00002.safetensors") for part in (1, 2)),
        _SMOLLM3_TOKENIZER,
        ram_needed=3.6e9,
        converted_size=2.8e9,
        layers=36,
        heads=16,
        kv_heads=4,
        rope_theta=5_000_000,
        head_size=128,
        vocabulary_size=128_256,
        norm_epsilon=1e-6,
        unrotated_layers=range(3, 36, 4),
        bulk_bits=4,
    ),
    "local-medium": LocalModel(
        (pinned(_SMOLLM2.format("1.7B"), "model.safetensors"),),
        _SMOLLM2_TOKENIZER,
        ram_needed=3.0e9,
        converted_size=2.2e9,
        layers=24,
        heads=32,
        kv_heads=32,
        rope_theta=130_000,
    ),
    "local-small": LocalModel(
        (pinned(_SMOLLM2.format("360M"), "model.safetensors"),),
        _SMOLLM2_TOKENIZER,
        ram_needed=0.8e9,
        converted_size=0.6e9,
        layers=32,
        heads=15,
        kv_heads=5,
        rope_theta=100_000,
    ),
    # For testing the engine: too small to follow a lesson.
    "local-tiny": LocalModel(
        (pinned(_SMOLLM2.format("135M"), "model.safetensors"),),
        _SMOLLM2_TOKENIZER,
        ram_needed=0.4e9,
        converted_size=0.3e9,
        layers=30,
        heads=9,
        kv_heads=3,
        rope_theta=100_000,
    ),
}
DEFAULT_MODEL = MODELS["local"]


def find_model(name: object) -> LocalModel | None:
    """The model with this short name or this id."""
    return next((model for short, model in MODELS.items() if name in (short, model.id)), None)


def local_model() -> LocalModel:
    """The model that runs live on this computer."""
    return find_model(setting("MEMORYLAB_MODEL")) or DEFAULT_MODEL


def tokenizer_for(name: object) -> Tokenizer:
    """A local model's own tokenizer. For any other model, the default's gives an estimate."""
    return (find_model(name) or DEFAULT_MODEL).tokenizer
