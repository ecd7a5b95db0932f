"""What importing and replaying may cost. pyproject.toml's contracts say which way imports go."""

import importlib
import pkgutil
import subprocess
import sys

import memorylab
from memorylab.course.lessons import lesson

HEAVY = {
    "tokenizers",
    "onnxruntime",
    "onnx",
    "psutil",
    "huggingface_hub",
    "IPython",
    "ipywidgets",
    "matplotlib",
}
REPLAY = """
import json, sys, threading
from memorylab.widgets.panel import open_panels
threading.Thread.start = lambda thread: sys.exit(f"started {thread}")
for path in sys.argv[1:]:
    names = {}
    for cell in json.load(open(path, encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
for panel in open_panels():
    panel.rehearse()
"""


def modules_after(code, *arguments):
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_the_memory_package_loads_only_itself_and_the_base():
    modules = modules_after("import memorylab.memory; from memorylab import user")
    assert {name.split(".")[1] for name in modules if name.startswith("memorylab.")} == {"base", "memory"}
    assert not modules & HEAVY


def test_lessons_that_only_replay_load_no_engine_and_start_no_thread():
    modules = modules_after(REPLAY, *map(lesson, [1, 8, 10]))  # replies and odds; embeddings; the comparison
    assert "memorylab.local.recordings" in modules
    assert not modules & {"memorylab.local.engine", "onnxruntime", "onnx", "psutil"}


def test_no_function_hides_a_module():
    for found in pkgutil.walk_packages(memorylab.__path__, "memorylab."):
        if found.ispkg:
            package = importlib.import_module(found.name)
            for child in pkgutil.iter_modules(package.__path__):
                assert not callable(getattr(package, child.name, None)), f"{found.name}.{child.name}"


def test_connecting_leaves_a_name_error_its_traceback():
    code = """
from IPython import InteractiveShell
InteractiveShell.instance(colors="nocolor").run_cell("import memorylab; memorylab.connect(); misspelt")
"""
    printed = modules_after(code)
    assert "Traceback" in printed
    assert "Above" not in printed
