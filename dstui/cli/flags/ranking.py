"""How subsets are ranked."""

from argparse import Namespace
from collections.abc import Collection
from typing import Any

from dstui.cli.flags.kinds import add_choice, add_columns, auto_or
from dstui.names import split_names
from dstui.pbe.settings import CURVES, RankSettings, gamma_for
from dstui.prices import read_prices


def add_ranking_flags(parser: Any) -> None:
    group = parser.add_argument_group("ranking subsets")
    when = group.add_mutually_exclusive_group().add_argument
    when("--gamma", type=float, help="the discount on each later example (0.99: 100 examples)")
    when("--examples", type=float, metavar="N", help="the discount for about N examples (the rows)")
    when("--horizon", type=int, metavar="N", help="the first N examples count alike")
    when("--predict-at", type=int, metavar="N", help="one prediction, after N examples")
    add = group.add_argument
    add_choice(group, "--curve", CURVES, "the learning curve; step is the paper's")
    add("--c", type=auto_or(float, "auto"), help="examples for each cell of a subset, or auto")
    add("--top", type=int, default=10, metavar="N", help="how many subsets to list (10)")
    add_columns(group, "--require", "every subset has these")
    add_columns(group, "--forbid", "no subset has these")
    add_columns(group, "--evaluate", "also value this subset of your own")
    add("--knowledge", metavar="FILE.toml", help="an expert's uniformities")
    add("--costs", metavar="FILE.toml", help="prices of columns, bundles or models")
    add("--budget", type=float, metavar="COST", help="the most that a subset may cost")


def add_rank_command_flags(parser: Any) -> None:
    add = parser.add_argument
    add("--measure", action="store_true", help="train a real model, to see which columns it needs")
    add("--write-knowledge", metavar="FILE.toml", help="save the uniformities, for --knowledge")


def settings(args: Namespace, columns: Collection[str] = ()) -> RankSettings:
    return RankSettings(
        gamma=args.gamma if args.examples is None else gamma_for(args.examples),
        horizon=args.horizon,
        predict_at=args.predict_at,
        curve=args.curve,
        c=args.c,
        top=args.top,
        require=split_names(args.require, columns),
        forbid=split_names(args.forbid, columns),
        evaluate=tuple(split_names([own], columns) for own in args.evaluate),
        costs=read_prices(args.costs) if args.costs else {},
        budget=args.budget,
        seed=args.seed,
    )
