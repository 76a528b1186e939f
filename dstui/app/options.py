"""What the command line asked of the app."""

from dataclasses import dataclass

from dstui.plan import Plan
from dstui.tables.settings import ReadSettings


@dataclass(frozen=True)
class Launch:
    plan: Plan = Plan(ReadSettings(""))  # noqa: RUF009 - frozen
    view: str = "held-out"
    trust: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    ascii: bool = False
