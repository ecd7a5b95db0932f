"""Memory Lab: a model knows only what is in this request.

Each name loads when it is first used, so that `import memorylab.memory` brings in no model and no Jupyter.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memorylab import memory as memory
    from memorylab.base.content import assistant as assistant
    from memorylab.base.content import user as user
    from memorylab.base.errors import MemoryLabError as MemoryLabError
    from memorylab.models.bot import SYSTEM as SYSTEM
    from memorylab.models.bot import Bot as Bot
    from memorylab.models.client import connect as connect
    from memorylab.models.client import connect_async as connect_async
    from memorylab.models.reply import input_tokens as input_tokens
    from memorylab.models.reply import text_of as text_of
    from memorylab.tracing.trace import Trace as Trace

_HOMES = {
    "SYSTEM": "models.bot",
    "Bot": "models.bot",
    "MemoryLabError": "base.errors",
    "Trace": "tracing.trace",
    "assistant": "base.content",
    "connect": "models.client",
    "connect_async": "models.client",
    "input_tokens": "models.reply",
    "text_of": "models.reply",
    "user": "base.content",
}
_MODULES = ("agent", "comparison", "costs", "exercises", "memory", "plots", "show", "stories", "wire")
__all__ = [*_HOMES, "memory"]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"memorylab.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"memorylab.{name}")
    raise AttributeError(f"module 'memorylab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
