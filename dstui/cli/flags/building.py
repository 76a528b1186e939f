"""How a history is built and shown."""

from argparse import (
    Namespace,
)
from collections.abc import Collection
from typing import Any

from dstui.cli.flags import ranking, reading
from dstui.cli.flags.kinds import add_choice, add_columns, auto_or
from dstui.learners.pools import POOLS, find_pool
from dstui.names import split_names
from dstui.plan import Plan
from dstui.settings import GRANULARITIES, RULES, VIEWS, BuildSettings, rank_or_names


def add_building_flags(parser: Any) -> None:
    group = parser.add_argument_group("building the history")
    add = group.add_argument
    add("--pool", default="default", help=f"{', '.join(POOLS)} or FILE.toml")
    add("--folds", type=int, default=3, metavar="N", help="default: 3")
    add("--repeats", type=auto_or(int, None), metavar="N", help="default: by the table's size")
    add_group_flag(group)
    add_choice(group, "--regions", GRANULARITIES, "how DS and the paper view match rows")
    add("--sam-member", action="store_true", help="add the majority vote to the pool")
    add_columns(group, "--subset", "use only the subset of this rank (a number), or these columns")
    add("--subset-learners", type=int, default=0, metavar="N", help="add trees on the top subsets")
    add_seed_flag(group)
    add_worker_flags(group)


def add_worker_flags(parser: Any) -> None:
    add = parser.add_argument
    add("--jobs", type=int, metavar="N", help="worker processes (default: the cores, up to 8)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_group_flag(parser: Any) -> None:
    parser.add_argument("--group", metavar="COLUMN", help="keep rows that share this in one fold")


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


def plan(args: Namespace, columns: Collection[str] = ()) -> Plan:
    build = BuildSettings(
        folds=args.folds,
        repeats=args.repeats,
        group=args.group,
        regions=args.regions,
        rule=args.rule or "dw",
        sam_member=args.sam_member,
        subset=rank_or_names(split_names(args.subset, columns)),
        subset_learners=args.subset_learners,
        seed=args.seed,
    )
    pool = args.pool.lower() if args.pool.lower() in POOLS else args.pool
    learners, rank = find_pool(pool).learners, ranking.settings(args, columns)
    return Plan(reading.settings(args), pool, learners, build, rank, args.knowledge, args.costs)
