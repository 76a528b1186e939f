"""The command that repeats a plan."""

import shlex
from dataclasses import fields
from typing import Any

from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.settings import BuildSettings
from dstui.tables.settings import ReadSettings

EDITED_POOL = "POOL.toml"


def command_line(plan: Plan, command: str = "build") -> str:
    """Each setting's flag has the setting's own name."""
    words = ["dstui", command, *filter(None, [plan.reading.source])]
    words += _flags(plan.reading, ReadSettings(plan.reading.source))
    if command != "rank":
        words += _flag("pool", plan.pool or EDITED_POOL) if plan.pool != "default" else []
        words += _flags(plan.build, BuildSettings())
    # The costs come from their file, and a build has one seed.
    unflagged = RankSettings(costs=plan.rank.costs, seed=0 if command == "rank" else plan.rank.seed)
    words += _flags(plan.rank, unflagged)
    for name in "knowledge", "costs":
        words += _flag(name, getattr(plan, name)) if getattr(plan, name) else []
    return shlex.join(words)


def _flags(settings: Any, defaults: Any) -> list[str]:
    changed = [
        f.name for f in fields(settings) if getattr(settings, f.name) != getattr(defaults, f.name)
    ]
    return [word for name in changed for word in _flag(name, getattr(settings, name))]


def _flag(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool):
        return [flag if value else f"--no-{name}"]
    if isinstance(value, tuple):
        items = (",".join(item) if isinstance(item, tuple) else item for item in value)
        return [word for item in items for word in _flag(name, item)]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
