"""dstui inspect: how a table is read."""

from argparse import Namespace

from dstui.cli.output import Result
from dstui.cli.parser import reading_of
from dstui.errors import DstuiError
from dstui.look.looking import look
from dstui.plan import Plan
from dstui.reports import table_sheets
from dstui.reports.html import Block
from dstui.reports.table_sheets import table_document
from dstui.tables.formats.opening import read_grid
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.table import Table
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    settings = reading_of(args)
    table = type_table(read_grid(settings), settings)
    sheet = table_sheets.columns_sheet(table.name, table.cells, table)
    blocks: list[Block] = [table_sheets.table_sentence(table), sheet]
    held_out, notes = _in_a_build(table, Plan(settings))
    return Result(table_document(table), blocks + held_out, table.warnings + notes)


def _in_a_build(table: Table, plan: Plan) -> tuple[list[Block], list[str]]:
    """How a build with no more flags would hold out the rows, and what else it would do or ask."""
    try:
        looked = look(table, plan).settled()
    except DstuiError as error:
        return [], [f"A build would stop. {error}"]
    new = [c for c in looked.set_aside if c not in table.set_aside]
    return [looked.held_out], [f"A build sets aside '{c.name}': {c.reason}." for c in new]
