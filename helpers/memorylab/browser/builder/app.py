"""JupyterLite itself, built by its own command and then set up for the course."""

import html
import json
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memorylab.browser.builder import fetching
from memorylab.models.backend import Backend, host_of

PAGE = Path(__file__).parents[1] / "page"
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
    "@jupyterlab/notebook-extension:tracker": {
        "codeCellConfig": {"lineWrap": True},
        "kernelShutdown": True,  # when its tab closes: each lesson's Python takes a lot of memory
    },
}


def build_app(site: Path, parts: Path, notebooks: Mapping[str, str]) -> None:
    with TemporaryDirectory() as scratch:
        (Path(scratch) / "files").mkdir()
        for name, text in notebooks.items():
            (Path(scratch) / "files" / name).write_text(text, encoding="utf-8")
        options = {
            "output_dir": str(site),
            "apps": ["lab"],
            "federated_extensions": sorted(map(str, (parts / "extensions").iterdir())),
            "ignore_sys_prefix": True,
            "no_sourcemaps": True,
            "no_unused_shared_packages": True,
            # If the kernel's package is installed here, its steps would change the kernel that we make.
            "disable_addons": [
                f"jupyterlite-pyodide-kernel-{step}" for step in ("lock", "piplite", "pyodide")
            ],
        }
        (Path(scratch) / "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": options}))
        environment = {name: value for name, value in os.environ.items() if "JUPYTERLITE" not in name}
        fetching.run(
            [sys.executable, "-m", "jupyterlite_core", "build"],
            f"JupyterLite could not build the site. Delete {parts}",
            cwd=scratch,
            env=environment | {"PYTHONPATH": str(parts / "builder"), "JUPYTER_NO_CONFIG": "1"},
        )


def set_up_app(site: Path, kernel: Mapping[str, Any], server: Backend | None) -> None:
    configuration = json.loads((site / "jupyter-lite.json").read_bytes())
    configuration["jupyter-config-data"] |= {
        "appName": "Memory Lab",
        "exposeAppInBrowser": True,  # to page/lab/lab.js
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
        "settingsOverrides": SETTINGS,
        "settingsStorageName": "Memory Lab settings",  # under its usual name, it would pass for earlier work
        # Open tabs are not remembered, or a visit would start a Python for every lesson so far.
        "enableMemoryStorage": True,
        "workspacesStorageDrivers": ["memoryStorageDriver"],
    }
    (site / "jupyter-lite.json").write_text(json.dumps(configuration, indent=1))
    copy_page_folder("lab", site)
    worker = site / "service-worker.js"
    worker.write_bytes((PAGE / "serving.js").read_bytes() + worker.read_bytes())
    host = html.escape(host_of(server.url)) if server else ""
    bar = (PAGE / "bar.html").read_text(encoding="utf-8").replace("$server", host)
    bar = bar.replace("$lessons", " ".join(sorted(path.name for path in (site / "files").iterdir())))
    page = (site / "lab/index.html").read_text(encoding="utf-8")
    for old, new in {
        "<html>": '<html lang="en">',
        "<title>JupyterLite": "<title>Memory Lab",
        "Loading JupyterLite...": "A model knows only what is in this request. The lesson is on its way…",
        "await import(": "await (await import('./learners.js')).signedIn; await import(",
        "</body>": f"{bar}</body>",
    }.items():
        page = page.replace(old, new)
    (site / "lab/index.html").write_text(page, encoding="utf-8")


def copy_page_folder(name: str, site: Path) -> None:
    for file in (PAGE / name).glob("[!.]*"):
        shutil.copyfile(file, site / name / file.name)
