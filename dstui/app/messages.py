"""What steps, widgets and jobs ask of the shell. Messages go up; state comes down.

The shell handles each at once, unlike Textual's own, which queue behind keys typed ahead.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    from textual.dom import DOMNode
    from textual.screen import Screen

    from dstui.app.state.jobs import Job
    from dstui.miss_costs import MissCosts
    from dstui.pbe.results import Ranking
    from dstui.plan import Plan
    from dstui.progress import Monitor
    from dstui.reports.cards import Finding
    from dstui.tables.settings import ReadSettings


class Message:
    """A kind that the shell does not know goes to the `receive` of every step and part."""


@dataclass(frozen=True)
class Changed(Message):
    """Bring the screen up to date with the session."""


@dataclass(frozen=True)
class Tell(Message):
    text: str


@dataclass(frozen=True)
class Complain(Message):
    """If it names settings, they can be given at once, and `retry` gets the `plan` with them.

    By default that is the session's plan, which is then read or built anew.
    """

    text: str
    plan: Plan | None = None
    retry: Callable[[Plan], object] | None = None


@dataclass(frozen=True)
class Replan(Message):
    """Take up a plan whose settings have changed, and read its table again if that is needed."""

    plan: Plan


@dataclass(frozen=True)
class Label(Message):
    """Start labelling the session's table."""


@dataclass(frozen=True)
class Ask(Message):
    """Each answer is a key, with its words and what it does."""

    title: str
    question: str
    answers: Mapping[str, tuple[str, Callable[[], object]]]


@dataclass(frozen=True)
class Go(Message):
    """`then` is for that step, once it shows."""

    step: str
    then: Message | None = None


@dataclass(frozen=True)
class EnterPane(Message):
    pane_id: str


@dataclass(frozen=True)
class Moved(Message):
    """The user has moved this table's cursor."""

    table: DOMNode


@dataclass(frozen=True)
class OpenOver(Message):
    """A dialog that comes from a job. It is dropped if the user has left the step meanwhile."""

    step: str
    dialog: Screen[None]


@dataclass(frozen=True)
class Work(Message):
    """A job, from a widget."""

    job: Job
    work: Callable[[Monitor], Any]
    done: Callable[[Any], object]


@dataclass(frozen=True)
class Write(Message):
    """Ask where to write a file. Only our `own`, a name and its stamp, is replaced unasked."""

    title: str
    suggested: str
    write: Callable[[Path], object]
    done: Callable[[str], object] | None = None
    own: tuple[str, object] | None = None
    problem: str = ""


@dataclass(frozen=True)
class Open(Message):
    """A table, a saved run or a knowledge file. `keep_choices` of columns that the plan has."""

    reading: ReadSettings
    keep_choices: bool = False


@dataclass(frozen=True)
class Build(Message):
    """Build the session's plan. `ranking` is the one whose subsets it means, if any."""

    ranking: Ranking | None = None


@dataclass(frozen=True)
class Measure(Message):
    """Try the ranking's columns with a real model."""


@dataclass(frozen=True)
class Rank(Message):
    """Rank the results' table again, under this plan's ranking settings and knowledge.

    `at_once` first shows the known subsets under the new settings, while the search goes on.
    """

    plan: Plan
    at_once: bool = True


@dataclass(frozen=True)
class SetCosts(Message):
    """New costs of mistakes for the table on screen. Of several in a row, the latest wins."""

    miss_costs: MissCosts


@dataclass(frozen=True)
class StartTour(Message):
    """Build the tour's example, and then show the tour."""


@dataclass(frozen=True)
class ShowTour(Message):
    """For Explore, once the tour's example is built."""


@dataclass(frozen=True)
class ShowEvidence(Message):
    finding: Finding


@dataclass(frozen=True)
class Built(Message):
    """A run has arrived: a partial one after each repeat, and then the whole."""


Send = Callable[[Message], None]


class Receiver(Protocol):
    def receive(self, message: Message) -> None: ...


def send(sender: DOMNode, message: Message) -> None:
    cast(Receiver, sender.app).receive(message)
