"""How a table is read."""

from argparse import (
    BooleanOptionalAction,
    Namespace,
)
from typing import Any

from dstui.cli.flags.kinds import add_columns
from dstui.tables.settings import KINDS, Header, ReadSettings


def add_file_flags(parser: Any) -> None:
    add = parser.add_argument
    add("--encoding", default="utf-8-sig", help="of a text file (default: UTF-8)")
    add("--sheet", help="of a workbook")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--separator", metavar="TEXT", help="between cells, in place of the guess: ';', tab, space")
    add("--skip", metavar="LINES", help="leave out these lines, as in 1-3,124, and none by guess")
    add("--missing", action="append", default=[], metavar="VALUE", help="this value is a gap")
    add("--date-format", metavar="FORMAT", help="how dates are written, as in %%d/%%m/%%y")
    add("--decimal", metavar="MARK", help="the decimal mark: '.' or ','")


def add_reading_flags(parser: Any) -> None:
    group = parser.add_argument_group("reading a table (COLUMNS are separated by commas)")
    group.add_argument("--target", default="auto", metavar="COLUMN", help="the class column")
    add_columns(group, "--drop", "leave these out")
    add_columns(group, "--nominal", "read these as categories")
    add_columns(group, "--numeric", "read these as numbers")
    add_columns(group, "--date", "use these dates as inputs: their trend and calendar parts")
    add_columns(group, "--text", "use the words of these as inputs")
    add_file_flags(group)


def settings(args: Namespace) -> ReadSettings:
    columns: Any = {option: tuple(getattr(args, option)) for option in ("drop", *KINDS)}
    return ReadSettings(args.table or "", args.target, **columns, **file_options(args))


def file_options(args: Namespace) -> dict[str, Any]:
    """The settings that `add_file_flags` asks for."""
    names = "encoding", "sheet", "separator", "skip", "date_format", "decimal"
    options = {name: getattr(args, name) for name in names}
    return {**options, "header": header(args), "missing": tuple(args.missing)}


def header(args: Namespace) -> Header:
    return "auto" if args.header is None else bool(args.header)
