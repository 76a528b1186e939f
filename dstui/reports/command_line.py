"""The command that repeats a plan."""

import shlex
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from dstui.pbe.settings import RankSettings, examples_for, gamma_for
from dstui.plan import Plan
from dstui.settings import BuildSettings
from dstui.tables.settings import ReadSettings

EDITED_POOL, EDITED_COSTS = "POOL.toml", "COSTS.toml"
# A ranking follows these settings of a build too.
_ABOUT_ROWS = ("group", "time", "predictions", "positive", "miss_costs", "id", "copies", "known")


def command_line(plan: Plan, command: str = "build") -> str:
    """Each setting's flag has the setting's own name."""
    reading, build = plan.reading, plan.build
    words = ["dstui", command, *filter(None, [reading.source])]
    if reading.separator == "\t":  # which would not survive being shown and copied
        reading = replace(reading, separator="tab")
    words += _flags(reading, ReadSettings(reading.source))
    if command == "rank":
        about_rows = {name: getattr(build, name) for name in _ABOUT_ROWS}
        build = BuildSettings(seed=plan.rank.seed, **about_rows)
    else:
        words += _pool_flag(plan)
    words += _flags(build, BuildSettings())
    # The costs come from their file, there is one seed, and either of these overrules gamma.
    unflagged = RankSettings(costs=plan.rank.costs, seed=plan.rank.seed)
    if plan.rank.horizon or plan.rank.predict_at:
        unflagged = replace(unflagged, gamma=plan.rank.gamma)
    elif plan.rank.gamma is not None and plan.rank.gamma != 1:
        examples = round(examples_for(plan.rank.gamma))
        if examples > 1 and gamma_for(examples) == plan.rank.gamma:
            words += _flag("examples", examples)
            unflagged = replace(unflagged, gamma=plan.rank.gamma)
    words += _flags(plan.rank, unflagged)
    costs = plan.costs or (EDITED_COSTS if plan.rank.costs else None)
    for name, file in ("knowledge", plan.knowledge), ("costs", costs):
        words += _flag(name, file) if file else []
    return shlex.join(words)


def _pool_flag(plan: Plan) -> list[str]:
    """Left out, it means the default pool, or beside imported answers no pool at all."""
    implied = not plan.learners if plan.build.predictions else plan.pool == "default"
    return [] if implied else _flag("pool", plan.pool or EDITED_POOL)


def _flags(settings: Any, defaults: Any) -> list[str]:
    changed = [
        f.name for f in fields(settings) if getattr(settings, f.name) != getattr(defaults, f.name)
    ]
    return [word for name in changed for word in _flag(name, getattr(settings, name))]


def _flag(name: str, value: Any) -> list[str]:
    flag = "--miss-cost" if name == "miss_costs" else "--" + name.replace("_", "-")
    if isinstance(value, bool):
        return [flag if value else f"--no-{name}"]
    if isinstance(value, Mapping):
        value = tuple(f"{label}={cost}".removesuffix(".0") for label, cost in value.items())
    if isinstance(value, tuple):
        items = (",".join(item) if isinstance(item, tuple) else item for item in value)
        return [word for item in items for word in _flag(name, item)]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
