"""The `memorylab` command. What is slow to load is imported by the subcommand that needs it."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from memorylab import costs
from memorylab.base.files import given_path
from memorylab.base.paths import cache_folder, learner_folder
from memorylab.course import launch, lessons
from memorylab.local.catalog import DEFAULT_MODEL, MODELS, local_model
from memorylab.local.downloads import fetch
from memorylab.models.backend import chosen_backend
from memorylab.terminal import class_report, trace


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout):  # a Windows pipe cannot carry every character
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    parser = _parser()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0].startswith("-") and not {"-h", "--help"} & set(words):
        options, extra = parser.parse_args([]), words  # or the 8890 of `--port 8890` would be the command
    else:
        options, extra = parser.parse_known_args(words)
    if extra and options.command:
        parser.error(f"unrecognised arguments: {' '.join(extra)}")
    options.jupyter_options = extra
    try:
        return int(options.run(options) or 0)
    except BrokenPipeError:  # piped into `head`
        return 0
    except Exception as error:
        if sys.flags.dev_mode:  # PYTHONDEVMODE=1 gives the traceback
            raise
        from memorylab.models.advice import explain

        print(explain(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        resumable = options.command in ("download", "record")
        print("\nStopped." + " Run the same command to carry on." * resumable, file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memorylab",
        description="With no command: copy the lessons to your own folder and open JupyterLab there.",
        epilog="Options such as --no-browser and --port 8890 go on to JupyterLab.",
        allow_abbrev=False,
    )
    parser.set_defaults(run=_launch)
    commands = parser.add_subparsers(dest="command")

    def command(name: str, run: Callable[[argparse.Namespace], object], job: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=job)
        added.set_defaults(run=run)
        return added

    copy = command("copy", _copy, "copy the lessons without opening JupyterLab")
    copy.add_argument(
        "--solutions", action=argparse.BooleanOptionalAction, help="keep or leave out solutions, from now on"
    )

    reset = command("reset", _reset, "back up your copy of a lesson and restore the original")
    reset.add_argument("lesson", type=int)

    download = command("download", _download, "fetch the models now, to work offline later")
    download.add_argument("model", nargs="?", choices=list(MODELS), help="default: the one in use")

    command("doctor", _doctor, "say what is in use, cached or wrong")

    chat = command("chat", _chat, "talk to an assistant that remembers")
    chat.add_argument("--user", default="me", help="whose memory to use")
    chat.add_argument(
        "--folder", type=given_path, help="where memory is kept (default: assistant, in your lessons)"
    )
    chat.add_argument("--budget", type=_positive, help="the most input tokens in one request")
    chat.add_argument("--window", type=_positive, help="the context window, for a server that does not say")

    inspect = command("inspect", _inspect, "count the tokens in a ChatGPT, Claude or API file")
    inspect.add_argument("file", type=given_path)
    inspect.add_argument("--json", action="store_true", help="print one object per conversation")
    inspect.add_argument("--plot", type=given_path, metavar="FILE.png", help="draw one conversation")
    inspect.add_argument(
        "--conversation", type=_positive, metavar="N", help="which one (default: the longest)"
    )
    inspect.add_argument(
        "--window", type=_positive, default=costs.ASSUMED_CHAT_WINDOW, help="default: %(default)s tokens"
    )
    inspect.add_argument("--price", default=costs.DEFAULT_PRICE, help="default: %(default)s")

    tracing = command("trace", _trace, "say where a fact went, in a trace or a log of requests")
    tracing.add_argument("file", type=given_path)
    tracing.add_argument("--fact", metavar="TEXT", help="the words to follow from call to call")
    tracing.add_argument("--html", type=given_path, metavar="OUT", help="also write a self-contained report")
    tracing.add_argument("--json", action="store_true", help="print one JSON object")

    site = command("site", _site, "build the edition that runs in a browser, as plain files")
    site.add_argument("folder", type=given_path)
    site.add_argument("--server", metavar="URL", help="a class server, for live replies")
    site.add_argument("--model", metavar="NAME", help="that server's id for its model")
    site.add_argument("--no-model", dest="in_page", action="store_false", help="no live model in the page")
    site.add_argument("--no-solutions", dest="solutions", action="store_false", help="leave them out")

    export = command("export", _export, "write the course as static HTML")
    export.add_argument("folder", type=given_path, nargs="?", default=Path("site"))
    export.add_argument("--no-solutions", dest="solutions", action="store_false", help="leave them out")

    report = command("report", _report, "for teachers: turn progress files into a CSV and a page")
    report.add_argument("folder", type=given_path, help="where the files are, in any subfolders")
    report.add_argument(
        "--out", type=given_path, metavar="FOLDER", help="where to write (default: the same folder)"
    )

    assignment = command("assignment", _assignment, "for teachers: make an nbgrader assignment here")
    assignment.add_argument("name", help="such as week-1")
    assignment.add_argument("lessons", type=int, nargs="*", help="default: all")

    record = command("record", _record, "for authors: record missing replies and refresh the outputs")
    record.add_argument("lessons", type=int, nargs="*", help="default: all, and drop unused recordings")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def _launch(options: argparse.Namespace) -> None:
    launch.launch(learner_folder(), options.jupyter_options)


def _copy(options: argparse.Namespace) -> None:
    # A teacher may hand these out.
    copied = lessons.copy_lessons(learner_folder(), options.solutions, public=True)
    print(f"Copied {len(copied)} notebooks to {learner_folder()}.")


def _reset(options: argparse.Namespace) -> None:
    if backup := lessons.reset_lesson(options.lesson, learner_folder()):
        print(f"Your version is now {backup}.")
    print(f"Lesson {options.lesson} is restored. If it is open, choose File > Reload Notebook from Disk.")


def _download(options: argparse.Namespace) -> None:
    from memorylab.local import embedder
    from memorylab.local.engine.install import install

    model = MODELS[options.model] if options.model else local_model()
    for file in (DEFAULT_MODEL.tokenizer.file, model.tokenizer.file, embedder.VOCABULARY, embedder.WEIGHTS):
        fetch(file)
    if options.model or chosen_backend().kind == "local":
        install(model)
    print(f"Ready to work offline. To set up another computer, copy {cache_folder()} to it.")


def _doctor(_: argparse.Namespace) -> int:
    from memorylab.models.advice import fit_to_show
    from memorylab.terminal.doctor import full_report

    lines = full_report()
    for line in lines:
        print(fit_to_show(f"{'ok' if line.ok else 'PROBLEM':8}{line.title}: {line.detail}"))
    return int(not all(line.ok for line in lines))


def _chat(options: argparse.Namespace) -> None:
    from memorylab.terminal.chat import chat

    chat(options.folder or learner_folder() / "assistant", options.user, options.budget, options.window)


def _inspect(options: argparse.Namespace) -> None:
    from memorylab.terminal.inspection import inspect

    shown = {"as_json": options.json, "plot": options.plot, "number": options.conversation}
    inspect(options.file, window=options.window, price=options.price, **shown)


def _trace(options: argparse.Namespace) -> None:
    trace.report(options.file, fact=options.fact, html=options.html, as_json=options.json)


def _site(options: argparse.Namespace) -> None:
    from memorylab.browser.builder.build import build_site
    from memorylab.browser.builder.server import class_server

    server = class_server(options.server, options.model)
    build_site(options.folder, server, solutions=options.solutions, model=options.in_page)
    print(
        f"The site is in {options.folder}. Copy it to any https host. To try it first, run "
        "`python3 -m http.server` in that folder and open http://localhost:8000."
    )


def _export(options: argparse.Namespace) -> None:
    from memorylab.course.export import export

    print(f"Open {export(options.folder, options.solutions)}")


def _report(options: argparse.Namespace) -> None:
    class_report.report(options.folder, options.out or options.folder)


def _assignment(options: argparse.Namespace) -> None:
    from memorylab.teaching.assignment import write_assignment

    name = options.name
    print(
        f"Wrote {write_assignment(name, options.lessons)}. Now run `nbgrader generate_assignment {name}`, "
        f"put each learner's notebooks in submitted/LEARNER/{name}, and run `nbgrader autograde {name}`.\n"
        "That runs learners' code on this computer, with your permissions."
    )


def _record(options: argparse.Namespace) -> None:
    from memorylab.course.record import record

    record(options.lessons)
