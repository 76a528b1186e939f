"""What several commands need."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dstui.cli.commands.inspect import table_from
from dstui.cli.output import watching
from dstui.errors import DstuiError
from dstui.examples import locate
from dstui.runs.dataset import Dataset
from dstui.selection.build.building import BuildContext
from dstui.workers.base import Workers
from dstui.workers.checkpoints import Checkpoints


@contextmanager
def build_context(workers: Workers) -> Iterator[BuildContext]:
    with closing(workers), watching() as monitor:
        yield BuildContext(workers, monitor, Checkpoints())


def dataset_from(args: Namespace) -> Dataset:
    return Dataset.of(table_from(args), args.group)


def check_output(output: str | None, *inputs: str) -> None:
    """Before the work, not after it."""
    if not output:
        return
    path = Path(output).expanduser()
    if not path.parent.is_dir():
        raise DstuiError(f"Cannot write {output}: there is no folder {path.parent}. Make it first.")
    if path.exists() and any(
        locate(name).exists() and path.samefile(locate(name)) for name in inputs
    ):
        raise DstuiError(f"{output} is one of the inputs. Give -o another name.")
