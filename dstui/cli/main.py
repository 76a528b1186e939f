"""The entry point: it opens the app or runs a command, and turns the outcome into an exit code."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from typing import Any

from dstui.cli.parser import COMMANDS, app_parser, command_parser
from dstui.errors import Cancelled, DstuiError, listed, unknown
from dstui.reports.safe_text import printable

BAD_INPUT, CANCELLED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    exit_code = 0
    try:
        try:
            if words and words[0] in COMMANDS:
                args = command_parser(words[0]).parse_intermixed_args(words[1:])
                result = _run_command(words[0], args)
                exit_code = result.exit_code
                import_module("dstui.cli.output").show(result, as_json=args.json)
            else:
                _open_app(words)
        finally:
            sys.stdout.flush()
    except DstuiError as error:
        print(f"dstui: {printable(error)}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("dstui: Out of memory. Use fewer rows, columns or --jobs.", file=sys.stderr)
        return BAD_INPUT
    except (KeyboardInterrupt, Cancelled):
        print("dstui: Cancelled.", file=sys.stderr)
        return CANCELLED
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return exit_code


def _run_command(name: str, args: Namespace) -> Any:
    from dstui.workers.base import InProcess
    from dstui.workers.choice import job_count, start_workers

    # Workers start first, and warm up while this process imports and reads.
    fits = name in ("build", "compare") or getattr(args, "paper", None) == "merz"
    if getattr(args, "predictions", None) and fits:
        fits = bool(args.pool or args.subset_learners)
    workers = start_workers(job_count(args.jobs), args.scheduler) if fits else InProcess()
    with closing(workers):
        result = import_module(f"dstui.cli.commands.{name}").execute(args, workers)
        idle = [f"{flag} has no effect on {name}." for flag in args.idle_flags]
        return replace(result, warnings=result.warnings + idle)


def _open_app(words: list[str]) -> None:
    parser = app_parser()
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
    from dstui.app.launch import Launch, launch
    from dstui.cli.flags.building import plan

    launch(Launch(plan(args), args.view, args.trust, args.jobs, args.scheduler, args.ascii))
