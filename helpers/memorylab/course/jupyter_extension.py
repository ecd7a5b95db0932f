"""What the lessons need of Jupyter, whoever started it. Installing the package turns it on."""

import re
from typing import Any

from memorylab.course.lessons import keep_twins_only

LARGEST_UPLOAD = 200_000_000  # Jupyter's own 10 MB would silently drop an uploaded export
IMPORTS_US = re.compile(r"^\s*(from|import)\s+memorylab\b", re.MULTILINE)


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_save)  # beside any hook of the user's
    server.web_app.settings.setdefault("websocket_max_message_size", LARGEST_UPLOAD)


def before_save(model: dict[str, Any], **_: Any) -> None:
    cells = (model.get("content") or {}).get("cells", []) if model.get("type") == "notebook" else []
    if any(cell["cell_type"] == "code" and IMPORTS_US.search("".join(cell["source"])) for cell in cells):
        keep_twins_only(model["content"])
