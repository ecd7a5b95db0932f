"""A model in llama.cpp's format, with our own mix of 4 and 8 bits: for a browser, or a class server."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from memorylab.local.catalog import LocalModel
from memorylab.local.downloads import fetch
from memorylab.local.engine.checkpoint import Checkpoint, widen
from memorylab.local.tokenizer import TURN_END, TURN_START

AT_8_BITS = ("q_proj", "k_proj", "v_proj", "embed_tokens")

Tensor = tuple[str, NDArray[np.float32]]


def published_tensors(model: LocalModel) -> Iterator[Tensor]:
    for shard in model.shards:
        checkpoint = Checkpoint(fetch(shard, consented=True))
        for name in checkpoint.names:
            yield name, widen(np.concatenate(list(checkpoint.row_blocks(name)))).squeeze()


def write(output: Path, model: LocalModel, tensors: Iterable[Tensor], chat_template: str = "") -> None:
    is_smollm3 = "<think>" in model.tokenizer.markers
    writer = gguf.GGUFWriter(output, "smollm3" if is_smollm3 else "llama")
    writer.add_context_length(65_536 if is_smollm3 else 8192)
    writer.add_embedding_length(model.hidden_size)
    writer.add_block_count(model.layers)
    writer.add_head_count(model.heads)
    writer.add_head_count_kv(model.kv_heads)
    writer.add_rope_freq_base(model.rope_theta)
    writer.add_layer_norm_rms_eps(model.norm_epsilon)

    tokenizer = json.loads(fetch(model.tokenizer.file).read_bytes())
    # A control token is left out of a reply's text, so <tool_call> must not be one.
    kinds = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe" if is_smollm3 else "smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(ids["<|begin_of_text|>" if is_smollm3 else TURN_START])
    writer.add_eos_token_id(ids[TURN_END])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat_template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.layers)
    for name, weights in tensors:
        if name == "model.layers.0.mlp.up_proj.weight":
            writer.add_feed_forward_length(len(weights))
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, transformers halves
            halves = weights.reshape(-1, 2, model.head_size // 2, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        bits = 8 if any(part in name for part in AT_8_BITS) else model.bulk_bits
        kind = gguf.GGMLQuantizationType[f"Q{bits}_0" if weights.ndim == 2 else "F32"]
        target = str(names.get_name(name, try_suffixes=[".weight"]))
        writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
