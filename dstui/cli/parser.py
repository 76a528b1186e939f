"""The commands and their flags. Light to import, so that --help is quick."""

from argparse import (
    Action,
    ArgumentParser,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable
from typing import Any

from dstui.cli.flags.kinds import auto_or
from dstui.cli.flags.reading import add_file_flags, add_reading_flags
from dstui.examples import EXAMPLES

COMMANDS = {
    "inspect": ("show how a table is read", "sales.csv --target churned --drop id"),
    "build": ("build the history and print the regions", "glass -o glass.dstui"),
    "route": ("find which priced answer or test each row needs", "clinic --costs clinic.toml"),
    "report": ("print a saved run, or write it as HTML", "glass.dstui -o glass.html"),
    "predict": ("score new rows with a saved run", "glass.dstui new.csv -o scored.csv"),
    "check": ("check that a saved run still holds on new rows", "glass.dstui new.csv"),
    "compare": ("compare the rules on held-out rows", "glass --pool quick"),
    "rank": ("rank subsets of the columns", "voting --examples 50"),
    "reproduce": ("rerun a paper's experiments", "merz --table 2 --runs 5"),
}
_TABLE = "a file, or an example: " + ", ".join(EXAMPLES)
_RUN = "a saved run, NAME.dstui"


def app_parser() -> ArgumentParser:
    from dstui.cli.flags import building, ranking

    listing = "\n".join(f"  {name:11}{job}" for name, (job, _) in COMMANDS.items())
    examples = "\n".join(f"  dstui {name} {words}" for name, (_, words) in COMMANDS.items())
    parser = ArgumentParser(
        "dstui",
        usage="dstui [TABLE or RUN] [options]\n       dstui COMMAND ... [--json]",
        description="Which model to trust for which rows, and which columns are worth using.\n"
        f"With no command, the app opens.\n\ncommands (each has its own --help):\n{listing}",
        epilog=f"examples:\n  dstui\n  dstui sales.csv\n{examples}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("table", nargs="?", metavar="TABLE or RUN", help=_TABLE)
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    parser.add_argument("--ascii", action="store_true", help="draw with ASCII characters only")
    for add in (
        add_reading_flags,
        building.add_building_flags,
        ranking.add_ranking_flags,
        building.add_view_flag,
        building.add_rule_flag,
        building.add_trust_flag,
        _add_spend_flag,
    ):
        add(parser)
    return parser


def command_parser(name: str) -> ArgumentParser:
    job, example = COMMANDS[name]
    parser = ArgumentParser(
        f"dstui {name}",
        description=f"{job[0].upper()}{job[1:]}.",
        epilog=f"example:\n  dstui {name} {example}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--json", action="store_true", help="print one JSON object")
    if name in ("report", "predict", "check"):
        add("run", metavar="RUN", help=_RUN)
    if name not in ("report", "reproduce"):
        add("table", metavar="TABLE", nargs="?" if name == "rank" else None, help=_TABLE)
    outputs = {
        "build": "NAME.dstui",
        "route": "NAME.dstui",
        "report": "FILE.html",
        "predict": "FILE.csv",
    }
    if name in outputs:
        add("-o", "--output", metavar=outputs[name], help="also write this file")
    if name in ("build", "route", "report"):
        meaning = "also report on the rows that meet this, such as 'age > 60 and sex = F'"
        add("--where", action="append", default=[], metavar="CONDITION", help=meaning)
    if name in ("predict", "check"):
        add("--model", metavar="NAME", help="answer with this model alone, in place of a rule")
        meaning = "a file of one of your models' answers to these rows, or MODEL=FILE"
        add("--predictions", action="append", default=[], metavar="FILE", help=meaning)
        add("--id", metavar="COLUMN", help="the column to match it by (default: the run's)")
    if name == "predict":
        add("--top", type=int, metavar="N", help="keep the N likeliest rows, ranked, with reasons")
        add("--positive", metavar="LABEL", help="the class for --top (default: dearest or rarest)")
    if name in ("build", "route", "predict", "check"):
        _add_spend_flag(parser)
    if name == "report":
        meaning = "give figures for each value, or range, of this column"
        add("--by", action="append", default=[], metavar="COLUMN", help=meaning)
    if name == "compare":
        add("--quick", action="store_true", help="compare within one history; far sooner")
        add("--by-size", action="store_true", help="also plot accuracy against training size")
    for add_group in _flag_groups(name):
        add_group(parser)
    return parser


def _flag_groups(name: str) -> tuple[Callable[[Any], None], ...]:
    if name == "inspect":  # it need not wait for the pools and the ranking to load
        return (add_reading_flags,)
    from dstui.cli.flags import building, ranking

    groups: dict[str, tuple[Callable[[Any], None], ...]] = {
        "build": (
            building.add_view_flag,
            building.add_rule_flag,
            add_reading_flags,
            building.add_building_flags,
            ranking.add_ranking_flags,
        ),
        "report": (building.add_view_flag, building.add_trust_flag),
        "predict": (building.add_rule_flag, building.add_trust_flag, add_file_flags),
        "check": (building.add_rule_flag, building.add_trust_flag, add_file_flags),
        "compare": (
            building.add_rule_flag,
            add_reading_flags,
            building.add_building_flags,
            ranking.add_ranking_flags,
        ),
        "rank": (
            ranking.add_rank_command_flags,
            building.add_row_flags,
            building.add_seed_flag,
            add_reading_flags,
            ranking.add_ranking_flags,
        ),
        "reproduce": (_papers, building.add_seed_flag, building.add_worker_flags),
    }
    return groups["build" if name == "route" else name]


def _add_spend_flag(parser: Any) -> None:
    meaning = "follow the route that pays at most this for a row on average, or auto"
    parser.add_argument("--spend", type=auto_or(float, "auto"), metavar="N", help=meaning)


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"dstui {version('dstui')}")
        parser.exit()


def _papers(parser: Any) -> None:
    add = parser.add_argument
    add("paper", type=str.lower, choices=("merz", "desjardins"))
    add("--table", type=int, choices=range(1, 7), action="append", help="of Merz's (default: all)")
    add("own", nargs="*", default=[], metavar="TABLE", help="for Merz's Section 8, beside his four")
    add("--section", type=int, choices=[8], help="Merz's Section 8: a varied pool, and MCS")
    add("--target", metavar="COLUMN", help="each TABLE's class column (default: guessed)")
    add("--runs", type=int, metavar="N", help="default: 30 for Merz, 200 for desJardins")
