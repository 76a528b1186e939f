"""Everything that decides a run's numbers, as plain data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePath
from typing import Any

from dstui.learners.pools import POOLS, LearnerSpec, from_entry, to_entry
from dstui.pbe.knowledge import Knowledge
from dstui.pbe.settings import RankSettings
from dstui.settings import BuildSettings
from dstui.tables.settings import ReadSettings


@dataclass(frozen=True)
class Plan:
    """`pool` is the name or file that `learners` came from, or "" once they have been edited.

    `knowledge` and `costs` name the files behind the ranking, for showing the command line.
    `expert` is what the knowledge file stated.
    """

    reading: ReadSettings
    pool: str = "default"
    learners: tuple[LearnerSpec, ...] = POOLS["default"].learners
    build: BuildSettings = field(default_factory=BuildSettings)
    rank: RankSettings = field(default_factory=RankSettings)
    knowledge: str | None = None
    costs: str | None = None
    expert: Knowledge | None = None

    @property
    def repeats(self) -> int | None:
        """What the user or a named pool asks for; None leaves it to the table's size."""
        return self.build.repeats or (POOLS[self.pool].n_repeats if self.pool in POOLS else None)

    def to_dict(self) -> dict[str, Any]:
        """Without the expert's knowledge, which has a format of its own, or any file's folder."""
        answers = (_bare(name) if _is_path(name) else name for name in self.build.predictions)
        shareable = replace(
            self,
            reading=replace(self.reading, source=_bare(self.reading.source)),
            pool=_bare(self.pool),
            build=replace(self.build, predictions=tuple(answers)),
            knowledge=self.knowledge and _bare(self.knowledge),
            costs=self.costs and _bare(self.costs),
            expert=None,
        )
        saved = asdict(shareable)
        del saved["expert"]
        return {**saved, "learners": [to_entry(spec) for spec in self.learners]}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Plan":
        parts = {
            "reading": ReadSettings(**_with_tuples(saved["reading"])),
            "learners": tuple(from_entry(entry) for entry in saved["learners"]),
            "build": BuildSettings(**{"copies": "keep", **_with_tuples(saved["build"])}),
            "rank": RankSettings.from_dict(saved["rank"]),
        }
        return cls(**{**saved, **parts})


def _bare(path: str) -> str:
    return PurePath(path).name


def _is_path(name: str) -> bool:
    """A column's name may have a slash too, as in yes/no."""
    return PurePath(name).is_absolute() or PurePath(name).suffix[1:].isalpha()


def _with_tuples(saved: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in saved.items()}
