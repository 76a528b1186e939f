"""How a table is read."""

from argparse import (
    BooleanOptionalAction,
    Namespace,
)
from typing import Any, Literal

from dstui.cli.flags.kinds import add_columns
from dstui.tables.settings import ReadSettings


def add_file_flags(parser: Any) -> None:
    add = parser.add_argument
    add("--encoding", default="utf-8-sig", help="of a text file (default: UTF-8)")
    add("--sheet", help="of a workbook")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")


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
    return ReadSettings(
        args.table or "",
        args.target,
        tuple(args.drop),
        tuple(args.nominal),
        tuple(args.numeric),
        header(args),
        args.encoding,
        args.sheet,
        tuple(args.date),
        tuple(args.text),
    )


def header(args: Namespace) -> bool | Literal["auto"]:
    return "auto" if args.header is None else bool(args.header)
