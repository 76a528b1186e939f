"""The entry point: it opens the app or runs a command, and turns the outcome into an exit code."""

import atexit
import gc
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib import import_module

from dstui.cli.parser import COMMANDS, app_parser, command_parser, given_settings, plan_from
from dstui.cli.streams import plain, printing, prints_diverted
from dstui.errors import Cancelled, DstuiError, listed, unknown
from dstui.files import made_from
from dstui.workers.base import InProcess, Workers

BAD_INPUT, CANCELLED = 2, 130
_FILE_SETTINGS = "pool", "knowledge", "costs", "predictions"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        if words and words[0] in COMMANDS:
            with printing():  # --help
                args = command_parser(words[0]).parse_intermixed_args(words[1:])
            return _run_command(words[0], args)
        _open_app(words)
    except DstuiError as error:
        _complain(str(error))
        return BAD_INPUT
    except MemoryError:
        _complain("Out of memory. Use fewer rows, columns or --jobs.")
        return BAD_INPUT
    except (KeyboardInterrupt, Cancelled):
        _complain("Cancelled.")
        return CANCELLED
    except BrokenPipeError:
        pass  # the reader of -o - has what it wanted
    return 0


def _complain(message: str) -> None:
    print(plain(f"dstui: {message}", sys.stderr), file=sys.stderr)


def _run_command(name: str, args: Namespace) -> int:
    # Imports and rows make objects by the million and hardly a cycle, so look for those less often.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    takes_stdout = getattr(args, "output", None) == "-"
    if takes_stdout and args.json:
        raise DstuiError("Both -o - and --json would go to standard output. Leave out one.")
    if takes_stdout and name in ("build", "route", "export") and sys.stdout.isatty():
        raise DstuiError("A saved run is no text for a terminal. Give -o a name, or pipe it on.")
    # Workers start first, and warm up while this process imports and reads.
    inputs = _inputs(name, args)
    with made_from(*inputs), prints_diverted(), closing(_workers(name, args)) as workers:
        result = import_module(f"dstui.cli.commands.{name}").execute(args, workers)
    from dstui.cli.output import show

    blocks = [] if takes_stdout else result.blocks
    with printing():
        show(replace(result, blocks=blocks), as_json=args.json)
    return int(result.exit_code)


def _inputs(command: str, args: Namespace) -> list[str]:
    """Every word that may name a file to read."""
    words = [getattr(args, name, None) for name in ("table", "run")]
    typed = getattr(args, "typed", {}).items()
    read = _FILE_SETTINGS if command == "label" else (*_FILE_SETTINGS, "labels")  # it writes those
    words += [word for setting, own in typed if setting.name in read for word in own]
    return [part for word in words if isinstance(word, str) for part in (word, *word.split(","))]


def _workers(name: str, args: Namespace) -> Workers:
    fits = name in ("build", "route", "compare") or getattr(args, "paper", None) == "merz"
    if "predictions" in (given := given_settings(args)):
        fits &= "pool" in given or "subset_learners" in given
    if not fits:
        return InProcess()
    from dstui.workers.choice import job_count, start_workers

    return start_workers(job_count(args.jobs), args.scheduler)


def _open_app(words: list[str]) -> None:
    parser = app_parser()
    with printing():
        args, extra = parser.parse_known_args(words)
    if args.table in COMMANDS:
        raise DstuiError(f"The command comes first: dstui {args.table}, and then its options.")
    if extra and args.table and not extra[0].startswith("-"):
        raise unknown("command", args.table, COMMANDS)
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise DstuiError(
            "The app needs a terminal; over SSH, use ssh -t. Without one, use the commands "
            f"{listed(COMMANDS, 9)}, as in: dstui build {args.table or 'glass'}"
        )
    from dstui.app.launch import launch
    from dstui.app.options import Launch

    options = args.view, args.trust, args.jobs, args.scheduler, args.ascii
    launch(Launch(plan_from(args), *options))
