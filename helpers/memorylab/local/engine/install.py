"""Downloading a model and converting it, once, into the folder that the engine loads."""

import json
from pathlib import Path

from memorylab.base.files import write_atomically
from memorylab.base.progress import announce
from memorylab.local.catalog import LocalModel
from memorylab.local.consent import require_consent
from memorylab.local.downloads import HubFile, cache_lock, fetch, require_space
from memorylab.local.engine.checkpoint import Checkpoint
from memorylab.local.engine.weights import EMBEDDINGS, Places, convert_shard

GRAPH_FILE, EMBEDDINGS_FILE, SIZES_FILE = "model.onnx", "embeddings.bin", "sizes.json"


def is_installed(model: LocalModel) -> bool:
    return _is_whole(model.converted_folder / SIZES_FILE)


def install(model: LocalModel) -> None:
    """A shard is deleted once it is converted, and an install that was cut short keeps its finished ones."""
    folder = model.converted_folder
    if is_installed(model):
        return
    require_consent(model.id, model.download_size)
    with cache_lock(folder):
        if not is_installed(model):
            from memorylab.local.engine.graph import GraphWriter

            folder.mkdir(exist_ok=True)
            places: Places = {}
            for shard in model.shards:
                places |= _converted(model, shard)
            (folder / GRAPH_FILE).write_bytes(GraphWriter(model, places).build().SerializeToString())
            _mark_whole(folder / SIZES_FILE, [folder / GRAPH_FILE, *folder.glob("*.bin")])


def _converted(model: LocalModel, shard: HubFile) -> Places:
    folder, stem = model.converted_folder, Path(shard.name).stem
    weights, listing, sizes = (folder / f"{stem}.{kind}" for kind in ("bin", "places.json", SIZES_FILE))
    if not _is_whole(sizes):
        require_space(model.converted_size * shard.size / model.download_size + shard.bytes_to_fetch())
        checkpoint = Checkpoint(fetch(shard, consented=True))
        part = f"part {model.shards.index(shard) + 1} of {len(model.shards)}"
        announce(f"Preparing {model.id} for this computer, {part} (a minute or two, one time only)…")
        written = [weights, listing]
        listing.write_text(json.dumps(convert_shard(model, checkpoint, weights)), encoding="utf-8")
        if EMBEDDINGS in checkpoint.names:
            written.append(folder / EMBEDDINGS_FILE)
            with written[-1].open("wb") as embeddings:
                embeddings.writelines(rows.data for rows in checkpoint.row_blocks(EMBEDDINGS))
        _mark_whole(sizes, written)
    shard.path.unlink(missing_ok=True)
    places: Places = json.loads(listing.read_bytes())
    return places


def _mark_whole(mark: Path, files: list[Path]) -> None:
    write_atomically(mark, json.dumps({file.name: file.stat().st_size for file in files}), public=True)


def _is_whole(mark: Path) -> bool:
    """Whether the files that `mark` lists are all there: a copy of the cache may have been cut short."""
    try:
        sizes = json.loads(mark.read_bytes())
        return bool(sizes) and all((mark.parent / name).stat().st_size == sizes[name] for name in sizes)
    except (OSError, ValueError):
        return False
