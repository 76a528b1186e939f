"""The commands and their flags. Light to import, so that --help is quick."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from dstui.declaring import Section, Setting, settings_of
from dstui.examples import EXAMPLES
from dstui.settings import VIEWS
from dstui.tables.settings import ReadSettings

if TYPE_CHECKING:
    from dstui.plan import Plan


class Command(NamedTuple):
    """It takes the settings of its `sections`. --help shows its `usual` flags, or else all."""

    job: str
    example: str
    sections: tuple[Section, ...] = ()
    usual: str = ""
    output: str | None = None


_READING: tuple[Section, ...] = "columns", "file"
_ALL: tuple[Section, ...] = (*_READING, "rows", "models", "ranking")
COMMANDS = {
    "inspect": Command("show how a table is read", "sales.csv --target churned", _READING),
    "build": Command(
        "find which model to trust, and where",
        "sales.csv --target churned -o sales.dstui",
        _ALL,
        "target drop pool predictions baseline id group time miss-cost by model max-errors",
        "NAME.dstui",
    ),
    "route": Command(
        "find which priced answer or test each row needs",
        "clinic --costs clinic.toml",
        _ALL,
        "target drop costs spend predictions id group time miss-cost long max-errors",
        "NAME.dstui",
    ),
    "label": Command(
        "ask for just the labels that settle a question",
        "tickets --predictions old,new",
        _ALL,
        "target labels batch predictions max-errors id embed",
        "FILE.csv",
    ),
    "report": Command(
        "print a saved run, or write it as HTML", "sales.dstui -o sales.html", output="FILE.html"
    ),
    "predict": Command(
        "score new rows", "sales.dstui new.csv -o scored.csv", ("file",), output="FILE.csv"
    ),
    "check": Command("check that a run still holds on new rows", "sales.dstui new.csv", ("file",)),
    "export": Command(
        "write a small file that only predicts",
        "sales.dstui --model logistic -o model.dstui",
        output="FILE.dstui",
    ),
    "compare": Command(
        "compare the rules on held-out rows",
        "glass --pool quick",
        _ALL,
        "target drop pool predictions group time miss-cost quick by-size",
    ),
    "rank": Command(
        "rank subsets of the columns",
        "voting --examples 50",
        (*_READING, "rows", "ranking"),
        "target drop examples measure top require forbid costs budget knowledge",
    ),
    "reproduce": Command("rerun a paper's experiments", "merz --table 2 --runs 5"),
}
_TABLE = "a file, or an example: " + ", ".join(EXAMPLES)
_TITLES = {
    "columns": "the columns (names are separated by commas)",
    "file": "reading the file",
    "rows": "what the rows and columns stand for",
    "models": "the models",
    "ranking": "ranking subsets, and prices",
}
_SCORING = "predict", "check"


def app_parser() -> ArgumentParser:
    listing = "\n".join(f"  {name:11}{command.job}" for name, command in COMMANDS.items())
    parser = _parser(
        "dstui",
        "Which model to trust for which rows, and which columns are worth using.\n"
        f"With no command, the app opens.\n\ncommands (each has its own --help):\n{listing}",
        "\n  ".join(["dstui", "dstui sales.csv", f"dstui build {COMMANDS['build'].example}"]),
    )
    parser.usage = "dstui [TABLE or RUN] [options]\n       dstui COMMAND ... [--json]"
    parser.add_argument("table", nargs="?", metavar="TABLE or RUN", help=_TABLE)
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    parser.add_argument("--ascii", action="store_true", help="draw with ASCII characters only")
    _add_others(parser, "app")
    _add_sections(parser, _ALL)
    _shorten(parser, "version ascii target predictions costs jobs")
    return parser


def command_parser(name: str) -> ArgumentParser:
    command = COMMANDS[name]
    job = f"{command.job[0].upper()}{command.job[1:]}."
    parser = _parser(f"dstui {name}", job, f"dstui {name} {command.example}")
    add = parser.add_argument
    add("--json", action="store_true", help="print one JSON object")
    if name in ("report", "export", *_SCORING):
        add("run", metavar="RUN", help="a saved run, NAME.dstui")
    if command.sections:
        add("table", metavar="TABLE", nargs="?" if name == "rank" else None, help=_TABLE)
    if command.output:
        add("-o", "--output", metavar=command.output, required=name == "export", help="write this")
    _add_others(parser, name)
    _add_sections(parser, command.sections)
    if command.usual:
        parser.usage = f"dstui {name} TABLE [options]"
        _shorten(parser, f"json output {command.usual}")
    return parser


def given_settings(args: Namespace, columns: Collection[str] = ()) -> dict[str, Any]:
    """The values of the settings whose flags were typed."""
    return {s.name: s.read(words, columns) for s, words in getattr(args, "typed", {}).items()}


def plan_from(args: Namespace, columns: Collection[str] = (), **implied: Any) -> "Plan":
    from dstui.plan import Plan

    return Plan.asked(args.table or "", **implied | given_settings(args, columns))


def reading_of(args: Namespace) -> ReadSettings:
    own = {setting.name for setting in settings_of(ReadSettings)}
    given = {name: value for name, value in given_settings(args).items() if name in own}
    return ReadSettings(args.table or "", **given)


def _parser(name: str, job: str, example: str) -> ArgumentParser:
    return ArgumentParser(
        name,
        description=job,
        epilog=f"example:\n  {example}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def _add_sections(parser: ArgumentParser, sections: Collection[Section]) -> None:
    settings: Iterable[Setting] = settings_of(ReadSettings)
    if "rows" in sections:  # the others need not wait for the pools and the ranking to load
        settings = _declared().values()
    for section in sections:
        group, exclusive = parser.add_argument_group(_TITLES[section]), dict[str, Any]()
        for setting in (own for own in settings if own.section == section):
            if setting.one_of and setting.one_of not in exclusive:
                exclusive[setting.one_of] = group.add_mutually_exclusive_group()
            _add(exclusive.get(setting.one_of or "", group), setting)


def _declared() -> dict[str, Setting]:
    from dstui.plan import SETTINGS

    return SETTINGS


def _add(parser: Any, setting: Setting, help: str | None = None) -> None:
    notation = setting.notation
    options = dict[str, Any](action=_Typed, const=setting, dest=SUPPRESS)
    shown = {"metavar": notation.metavar or "|".join(notation.choices)}
    if notation.is_switch:
        shown = {"nargs": "?", **shown} if notation.metavar else dict[str, Any](nargs=0)
    parser.add_argument(
        f"--{setting.flag}", help=(help or setting.help).replace("%", "%%"), **options, **shown
    )
    if notation.can_refuse:
        parser.add_argument(f"--no-{setting.flag}", nargs=0, help="there is none", **options)


def _add_others(parser: ArgumentParser, name: str) -> None:
    """The flags that are about one command, and no setting of a run."""
    add, builds = parser.add_argument, name in ("app", "build", "route")
    if builds or name in ("compare", "rank", "reproduce"):
        add("--jobs", type=int, metavar="N", help="worker processes (default: the cores, up to 8)")
        add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    if builds or name == "report":
        add("--view", type=str.lower, choices=VIEWS, default=VIEWS[0], help="of the regions")
    if name in ("build", "route", "report"):
        meaning = "also report on the rows that meet this, such as 'age > 60 and sex = F'"
        add("--where", action="append", default=[], metavar="CONDITION", help=meaning)
    if name in ("app", "report", "export", *_SCORING):
        add("--trust", action="store_true", help="let a run import the classes it names")
    if name in ("export", *_SCORING):
        _add(parser, _declared()["model"])
        _add(parser, _declared()["rule"], "answer by this rule")
        _add(parser, _declared()["spend"])
    if name in _SCORING:
        _add(parser, _declared()["predictions"], "a file of a model's answers, or MODEL=FILE")
        _add(parser, _declared()["id"], "the column to match it by (default: the run's)")
    if name == "predict":
        add("--top", type=int, metavar="N", help="keep the N likeliest rows, ranked, with reasons")
        add("--positive", metavar="LABEL", help="the class for --top (default: dearest or rarest)")
    if name == "label":
        add("--batch", type=int, default=50, metavar="N", help="rows to ask about in a round (50)")
    if name == "report":
        _add(parser, _declared()["by"])
    if name == "compare":
        add("--quick", action="store_true", help="compare within one history; far sooner")
        add("--by-size", action="store_true", help="also plot accuracy against training size")
    if name == "rank":
        add("--measure", action="store_true", help="train a real model, to see what it needs")
        add("--write-knowledge", metavar="FILE.toml", help="save the uniformities")
    if name == "reproduce":
        add("paper", type=str.lower, choices=("merz", "desjardins"))
        add("--table", type=int, choices=range(1, 7), action="append", help="of Merz's (all)")
        add("own", nargs="*", default=[], metavar="TABLE", help="for Merz's Section 8")
        add("--section", type=int, choices=[8], help="Merz's Section 8: a varied pool, and MCS")
        add("--target", metavar="COLUMN", help="each TABLE's class column (default: guessed)")
        add("--runs", type=int, metavar="N", help="default: 30 for Merz, 200 for desJardins")
        add("--seed", type=int, default=0, metavar="N", help="default: 0")


def _shorten(parser: ArgumentParser, usual: str) -> None:
    """--help leaves out all other flags, and --help-all has them."""
    kept = {f"--{name}" for name in ("help", *usual.split())}
    others = [a for a in parser._actions if a.option_strings and not kept & {*a.option_strings}]
    hidden = {action: action.help for action in others}
    parser.add_argument(
        "--help-all", action=_AllHelp, nargs=0, const=hidden, help="list every flag"
    )
    for action in hidden:
        action.help = SUPPRESS


class _Typed(Action):
    """Keeps the words, since a column's name in them can only be told once the table is read."""

    def __call__(self, _: object, args: Namespace, words: Any, option: str | None = None) -> None:
        is_bare = not isinstance(words, str)
        typed = vars(args).setdefault("typed", {}).setdefault(self.const, [])
        typed.append(option != f"--no-{self.const.flag}" if is_bare else words)


class _AllHelp(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        for action, help in self.const.items():
            action.help = help
        parser.print_help()
        parser.exit()


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"dstui {version('dstui')}")
        parser.exit()
