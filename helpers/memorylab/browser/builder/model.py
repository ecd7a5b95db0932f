"""The site's own model: converted once, then cut into parts that any static host will take."""

import hashlib
import json
import shutil
from pathlib import Path

from memorylab.base.progress import announce
from memorylab.browser.builder.app import copy_page_folder
from memorylab.local.downloads import cache_lock, require_space
from memorylab.local.in_page import PAGE_MODEL

PART_BYTES = 20_000_000
RUNTIME = {  # llama.cpp as WebAssembly. The compat build is for browsers without JSPI or 64-bit memory.
    "wllama.js": "wllama/index.min.js",
    "wllama.wasm": "wllama/wllama.wasm",
    "wllama.LICENSE": "wllama/LICENCE",
    "compat.js": "wllama-compat/wllama.js",
    "compat.wasm": "wllama-compat/wllama.wasm",
}


def write_model(site: Path, parts: Path) -> None:
    folder, listed = site / "model", []
    folder.mkdir()
    for name, source in RUNTIME.items():
        shutil.copyfile(parts / "npm" / source, folder / name)
    copy_page_folder("model", site)
    with converted_model().open("rb") as file:
        while part := file.read(PART_BYTES):
            listed.append({"sha256": (digest := hashlib.sha256(part).hexdigest()), "size": len(part)})
            (folder / f"{digest}.bin").write_bytes(part)
    source = f"{PAGE_MODEL.shards[0].repo} at {PAGE_MODEL.revision}, Apache 2.0, rounded to 8 bits"
    (folder / "parts.json").write_text(json.dumps({"version": 1, "source": source, "parts": listed}))


def converted_model() -> Path:
    from memorylab.local.engine import gguf_file

    path = PAGE_MODEL.converted_folder.with_name("browser-v1.gguf")
    with cache_lock(path):
        if not path.exists():
            announce(f"Preparing {PAGE_MODEL.id} for the browser (one time only; --no-model leaves it out)…")
            require_space(PAGE_MODEL.converted_size)
            draft = path.with_suffix(".part")
            gguf_file.write(draft, PAGE_MODEL, gguf_file.published_tensors(PAGE_MODEL))
            draft.rename(path)
    return path
