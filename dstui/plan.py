"""Everything that decides a run's numbers, as plain data."""

import math
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePath
from typing import Any

from dstui.declaring import Notation, declared, settings_of, text
from dstui.examples import example_prices
from dstui.learners.pools import POOLS, LearnerSpec, find_pool, from_entry, to_entry
from dstui.names import find_name
from dstui.pbe.knowledge import Knowledge, read_knowledge
from dstui.pbe.settings import EXPECTED_EXAMPLES, RankSettings, gamma_for
from dstui.prices import priced, read_prices
from dstui.settings import BuildSettings
from dstui.tables.settings import ReadSettings

_FILE = Notation("FILE.toml")
_PARTS = "reading", "build", "rank"
EDITED_POOL, EDITED_COSTS = "POOL.toml", "COSTS.toml"


@dataclass(frozen=True)
class Plan:
    """`pool` is the name or file that `learners` came from, or "" once they have been edited.

    `knowledge` and `costs` name the files behind the ranking, for showing the command line.
    `expert` is what the knowledge file stated.
    """

    reading: ReadSettings
    pool: str = declared(
        "default",
        "models",
        text("POOL"),
        f"the learners to fit: {', '.join(POOLS)} or FILE.toml",
        argument=("learners", None),
    )
    learners: tuple[LearnerSpec, ...] = POOLS["default"].learners
    build: BuildSettings = field(default_factory=BuildSettings)
    rank: RankSettings = field(default_factory=RankSettings)
    knowledge: str | None = declared(None, "ranking", _FILE, "an expert's uniformities")
    costs: str | None = declared(None, "ranking", _FILE, "prices of columns, bundles or models")
    expert: Knowledge | None = None
    chose_pool: bool = field(default=False, compare=False)

    @classmethod
    def asked(cls, source: str, **values: Any) -> "Plan":
        """From the settings that a user gave. The pool, if they named none, follows from those."""
        plan = cls(ReadSettings(source)).given(**values)
        if "pool" in values:
            return replace(plan, chose_pool=True)
        if plan.build.predictions:
            return replace(plan, pool="", learners=())
        # A route fits models of its own, so the pool is small unless one of those has a price.
        is_small = plan.build.spend is not None and not plan.prices_any(plan.learners)
        return plan.given(pool="quick") if is_small else plan

    def given(self, **values: Any) -> "Plan":
        """With these settings changed. The files that they name are read."""
        own: dict[str, Any] = {}
        if (examples := values.pop("examples", None)) is not None:
            values["gamma"] = gamma_for(examples)
        if pool := values.pop("pool", None):
            pool = str(pool).lower() if str(pool).lower() in POOLS else str(pool)
            own |= {"pool": pool, "learners": find_pool(pool).learners}
        if "knowledge" in values:
            file = values.pop("knowledge")
            own |= {"knowledge": file and str(file), "expert": file and read_knowledge(file)}
        if "costs" in values:
            is_file = isinstance(costs := values["costs"], str | PurePath)
            own["costs"], values["costs"] = (
                (str(costs), read_prices(costs)) if is_file else (None, costs)
            )
        for part in _PARTS:
            settings = getattr(self, part)
            own[part] = replace(
                settings, **{n: v for n, v in values.items() if hasattr(settings, n)}
            )
        return replace(self, **own)

    def with_models(self, *names: str) -> "Plan":
        """Beside the user's own models nothing is fitted, unless a pool was chosen or is priced."""
        plan = self.given(predictions=(*self.build.predictions, *names))
        is_implied = self.pool in ("default", "quick") and not self.chose_pool
        return (
            replace(plan, pool="", learners=())
            if is_implied and not self.prices_any(self.learners)
            else plan
        )

    @property
    def weighs_prices(self) -> bool:
        return self.build.spend is not None or self.build.max_errors is not None

    def value_of(self, name: str) -> Any:
        holders = (self, *(getattr(self, part) for part in _PARTS))
        return getattr(next(own for own in holders if hasattr(own, name)), name)

    def prices_any(self, models: Iterable[Any]) -> bool:
        names = [model.name for model in models]
        return any(find_name(n, names) for item in priced(self.rank.costs) for n in item.columns)

    def routed(self) -> "Plan":
        """With a route asked for, if there are prices. An example comes with its own."""
        plan = self
        if not plan.rank.costs and (prices := example_prices(plan.reading.source)):
            plan = plan.given(costs=prices)
        return plan.given(spend="auto") if plan.rank.costs and plan.build.spend is None else plan

    def command_line(self, command: str = "build") -> str:
        """The command that repeats it."""
        values = {s.name: self.value_of(s.name) for s in SETTINGS.values()}
        values["costs"] = self.costs or (EDITED_COSTS if self.rank.costs else None)
        values["pool"], examples = self.pool or EDITED_POOL, values.pop("examples")
        if self.rank.gamma is not None and 1 < examples < math.inf:
            is_round = gamma_for(round(examples)) == self.rank.gamma
            values |= {"gamma": None, "examples": round(examples)} if is_round else {}
        if self.rank.horizon or self.rank.predict_at:  # which overrule the discount
            values["gamma"] = None
        if command == "rank":
            values["seed"] = self.rank.seed
        implied = not self.learners if self.build.predictions else self.pool == "default"
        implied &= self.build.spend is None or bool(self.build.predictions)
        words = ["dstui", command, *filter(None, [self.reading.source])]
        for name, value in values.items():
            setting = SETTINGS[name]
            is_usual = implied if name == "pool" else value == setting.default
            if not is_usual and (command != "rank" or setting.section != "models"):
                words += setting.words(value)
        return shlex.join(words)

    @property
    def repeats(self) -> int | None:
        """What the user or a named pool asks for; None leaves it to the table's size."""
        return self.build.repeats or (POOLS[self.pool].n_repeats if self.pool in POOLS else None)

    def to_dict(self) -> dict[str, Any]:
        """Without the expert's knowledge, which has a format of its own, or any file's folder."""
        answers = (_bare(name) if _is_path(name) else name for name in self.build.predictions)
        labels = self.build.labels
        shareable = replace(
            self,
            reading=replace(self.reading, source=_bare(self.reading.source)),
            pool=_bare(self.pool),
            build=replace(self.build, predictions=tuple(answers), labels=labels and _bare(labels)),
            knowledge=self.knowledge and _bare(self.knowledge),
            costs=self.costs and _bare(self.costs),
            expert=None,
        )
        saved = asdict(shareable)
        del saved["expert"], saved["chose_pool"]
        return {**saved, "learners": [to_entry(spec) for spec in self.learners]}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Plan":
        parts = {
            "reading": ReadSettings(**_with_tuples(saved["reading"])),
            "learners": tuple(from_entry(entry) for entry in saved["learners"]),
            "build": BuildSettings(**_with_tuples(saved["build"])),
            "rank": RankSettings.from_dict(saved["rank"]),
        }
        return cls(**{**saved, **parts})


SETTINGS = {
    setting.name: setting
    for kind in (ReadSettings, Plan, BuildSettings, RankSettings)
    for setting in settings_of(kind)
} | {EXPECTED_EXAMPLES.name: EXPECTED_EXAMPLES}


def _bare(path: str) -> str:
    return PurePath(path).name


def _is_path(name: str) -> bool:
    """A column's name may have a slash too, as in yes/no."""
    return PurePath(name).is_absolute() or PurePath(name).suffix[1:].isalpha()


def _with_tuples(saved: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in saved.items()}
