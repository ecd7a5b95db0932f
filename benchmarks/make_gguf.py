"""Convert a local model's safetensors to a GGUF file for llama.cpp, with the course's chat template."""

import argparse
from pathlib import Path

from memorylab.local.catalog import MODELS
from memorylab.local.engine.gguf_file import published_tensors, write

TEMPLATE = (Path(__file__).parents[1] / "deploy" / "chat_template.jinja").read_text(encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", choices=MODELS, default="local")
    options = parser.parse_args()
    model = MODELS[options.model]
    write(options.output, model, published_tensors(model), TEMPLATE)


if __name__ == "__main__":
    main()
