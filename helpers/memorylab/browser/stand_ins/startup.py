"""Runs as the browser's kernel starts, while the learner is reading."""


def start() -> None:
    import gc
    import os
    import sys
    import warnings

    from memorylab.base.host import running_shell
    from memorylab.browser.layout import PACKAGES, SDK
    from memorylab.browser.stand_ins import finder, javascript

    sys.path.append(f"{PACKAGES}/{SDK}")
    # Each look at the learner's folder is a request to the page, and the imports below would make hundreds.
    sys.path.sort(key=lambda folder: folder in ("", os.getcwd()))  # noqa: PTH109
    javascript.load("drive.js")(javascript.file_system())
    os.environ["MEMORYLAB_LEARNER"] = javascript.global_named("learnersName") or ""
    finder.install()
    running_shell().Completer.use_jedi = False  # it would add a tenth to the download
    warnings.filterwarnings("ignore", "The following transport option")  # the SDK's own, for sockets

    gc.disable()  # nothing that is imported is rubbish
    try:
        import memorylab.widgets  # noqa: F401
        from memorylab.local.catalog import DEFAULT_MODEL
        from memorylab.models.advice import advise_on_missing_names

        advise_on_missing_names()
        DEFAULT_MODEL.tokenizer.load()
    finally:
        gc.freeze()
        gc.enable()


if __name__ == "__main__":
    start()
    del start
