"""How a history is built and shown."""

from argparse import (
    Namespace,
)
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from dstui.cli.flags import ranking, reading
from dstui.cli.flags.kinds import add_choice, add_columns, auto_or
from dstui.learners.pools import POOLS, find_pool
from dstui.miss_costs import typed_costs
from dstui.names import split_names
from dstui.pbe.knowledge import read_knowledge
from dstui.plan import Plan
from dstui.settings import COPIES, GRANULARITIES, RULES, VIEWS, BuildSettings, rank_or_names


def add_building_flags(parser: Any) -> None:
    group = parser.add_argument_group("building the history")
    add = group.add_argument
    add("--pool", help=f"{', '.join(POOLS)} or FILE.toml")
    add("--folds", type=int, default=3, metavar="N", help="default: 3")
    add("--repeats", type=auto_or(int, None), metavar="N", help="default: by the table's size")
    add_row_flags(group)
    add_choice(group, "--regions", GRANULARITIES, "how DS and the paper view match rows")
    add("--sam-member", action="store_true", help="add the majority vote to the pool")
    add_columns(group, "--subset", "use only the subset of this rank (a number), or these columns")
    add("--subset-learners", type=int, default=0, metavar="N", help="add trees on the top subsets")
    add("--baseline", metavar="NAME", help="the model in use, to judge the others against")
    add_columns(group, "--by", "give figures for each value, or range, of this column")
    add_seed_flag(group)
    add_worker_flags(group)


def add_worker_flags(parser: Any) -> None:
    add = parser.add_argument
    add("--jobs", type=int, metavar="N", help="worker processes (default: the cores, up to 8)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_row_flags(parser: Any) -> None:
    """What the rows and their columns stand for. A ranking follows these too."""
    add = parser.add_argument
    add("--group", metavar="COLUMN", help="rows that share this are held out together")
    add("--no-group", dest="group", action="store_false", help="even if an ID repeats")
    add("--time", metavar="COLUMN", help="learn from earlier rows, and score on later ones")
    add("--no-time", dest="time", action="store_false", help="even if later rows do worse")
    add_choice(parser, "--copies", COPIES, "copies of a row count once, share a fold, or are kept")
    add_columns(parser, "--known", "these are known before the class is, so learn from them")
    add(
        "--miss-cost",
        action="append",
        default=[],
        metavar="LABEL=N",
        help="getting this class wrong costs N, and any other 1; or balanced",
    )
    add_columns(parser, "--predictions", "models whose held-out answers are in the table")
    add("--id", metavar="COLUMN", help="the column that names each row")
    add("--positive", metavar="LABEL", help="the class that a column of probabilities is for")


def add_seed_flag(parser: Any) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")


def add_view_flag(parser: Any) -> None:
    add_choice(parser, "--view", VIEWS, "the paper's is optimistic")


def add_rule_flag(parser: Any) -> None:
    parser.add_argument("--rule", type=str.lower, choices=RULES, help="default: the run's, or dw")


def add_trust_flag(parser: Any) -> None:
    parser.add_argument(
        "--trust", action="store_true", help="let a run import the classes it names"
    )


def row_settings(args: Namespace, columns: Collection[str] = ()) -> BuildSettings:
    return BuildSettings(
        group=args.group,
        seed=args.seed,
        time=args.time,
        predictions=split_names(args.predictions, columns),
        positive=args.positive,
        id=args.id,
        copies=args.copies,
        known=split_names(args.known, columns),
        miss_costs=typed_costs(args.miss_cost),
    )


def ranking_plan(args: Namespace, columns: Collection[str] = ()) -> Plan:
    return Plan(
        reading.settings(args),
        build=row_settings(args, columns),
        rank=ranking.settings(args, columns),
        knowledge=args.knowledge,
        costs=args.costs,
        expert=read_knowledge(args.knowledge) if args.knowledge else None,
    )


def plan(args: Namespace, columns: Collection[str] = ()) -> Plan:
    ranked = ranking_plan(args, columns)
    build = replace(
        ranked.build,
        folds=args.folds,
        repeats=args.repeats,
        regions=args.regions,
        rule=args.rule or "dw",
        sam_member=args.sam_member,
        subset=rank_or_names(split_names(args.subset, columns)),
        subset_learners=args.subset_learners,
        baseline=args.baseline,
        by=split_names(args.by, columns),
        spend=getattr(args, "spend", None),
    )
    if build.predictions and args.pool is None:
        return replace(ranked, pool="", learners=(), build=build)
    pool = "default" if args.pool is None else args.pool
    pool = pool.lower() if pool.lower() in POOLS else pool
    return replace(ranked, pool=pool, learners=find_pool(pool).learners, build=build)
