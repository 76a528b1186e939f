"""dstui inspect: how a table is read."""

from argparse import Namespace

from dstui.cli.flags import reading
from dstui.cli.output import Result
from dstui.reports import table_sheets
from dstui.reports.html import Block
from dstui.reports.table_sheets import table_document
from dstui.tables.formats.opening import read_grid
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.table import Table
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    table = table_from(args)
    sheet = table_sheets.columns_sheet(table.name, table.cells, table)
    blocks: list[Block] = [table_sheets.table_sentence(table), sheet]
    return Result(table_document(table), blocks, table.warnings)


def table_from(args: Namespace) -> Table:
    settings = reading.settings(args)
    return type_table(read_grid(settings), settings)
