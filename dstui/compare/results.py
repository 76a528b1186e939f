"""What a comparison of the rules found, in plain values. Saved runs use these names."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from dstui.compare.trials import MAJORITY, Trials
from dstui.settings import RULES

_TIED = 0.9


@dataclass(frozen=True)
class Band:
    """This share of the rows was given about this chance, and it came true for the `real` share."""

    stated: float
    real: float
    share: float


@dataclass(frozen=True)
class Cut:
    """Flag the rows with at least this chance, this share of all, and catch this share."""

    threshold: float
    flagged: float
    caught: float


@dataclass(frozen=True)
class Referral:
    """Keep this share of the rows, and get this accuracy and mean cost on them.

    The rows that are kept have at least this confidence and at most this expected cost.
    """

    kept: float
    confidence: float
    accuracy: float
    cost: float | None = None
    expected_cost: float | None = None


@dataclass(frozen=True)
class Score:
    """`difference` is the accuracy gained over CVM on the same rows, and `saving` the cost saved.

    Each has an interval. A model's chances are calibrated, as in a prediction; `own_calibration`
    is of those that it gave itself.
    """

    accuracy: float
    balanced_accuracy: float
    difference: float
    interval: list[float]
    cost: float | None = None
    saving: float | None = None
    saving_interval: list[float] | None = None
    log_loss: float | None = None
    auc: float | None = None
    recall: list[float | None] = field(default_factory=list)
    precision: list[float | None] = field(default_factory=list)
    calibration: list[Band] = field(default_factory=list)
    own_calibration: list[Band] = field(default_factory=list)

    @property
    def gain(self) -> float:
        """Over CVM, in the measure that counts. Without costs, a saving is a gain in accuracy."""
        return self.difference if self.saving is None else self.saving

    @property
    def gain_interval(self) -> list[float]:
        return self.saving_interval or self.interval

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Score":
        bands = {
            name: [Band(**band) for band in saved.get(name, [])]
            for name in ("calibration", "own_calibration")
        }
        return cls(**{**saved, **bands})


@dataclass(frozen=True)
class Comparison:
    """`methods` has the four rules and "best", the model that did best, picked with hindsight.

    `confusion` (true × predicted, each row counted once) and `referrals` are for `rule`, which is
    whatever answers: a rule, a model or a route. So is `curve`, for the class `positive`. `by_size`
    has each rule's accuracy at each of `sizes` training rows, if that was asked for.

    Always answering the class `guess` gets the accuracy `guessing` and the cost `guessing_cost`.
    `beats_guessing` says if any rule clearly does better, and `has_skill` if DW's chances clearly
    tell the classes apart. `trials`, which are not saved, can be scored under other `costs`.
    `one_model` is the one to use if combining does not clearly pay.
    """

    methods: dict[str, Score]
    n_splits: int
    best_model: str
    cvm_model: str
    guessing: float
    beats_guessing: bool
    rule: str
    confusion: list[list[int]]
    referrals: list[Referral]
    warnings: list[str]
    sizes: list[int] = field(default_factory=list)
    by_size: dict[str, list[float]] = field(default_factory=dict)
    cost_by_size: dict[str, list[float]] = field(default_factory=dict)
    models: dict[str, Score] = field(default_factory=dict)
    quick: bool = False
    costs: list[float] | None = None
    guess: int | None = None
    guessing_cost: float | None = None
    has_skill: bool = False
    positive: int | None = None
    curve: list[Cut] = field(default_factory=list)
    one_model: str | None = None
    trials: Trials | None = field(default=None, compare=False, repr=False)

    @property
    def measure(self) -> str:
        return "accuracy" if self.costs is None else "cost"

    @property
    def own_score(self) -> Score:
        return self.methods.get(self.rule) or self.models.get(self.rule) or self.methods["sam"]

    @property
    def clear_leader(self) -> str | None:
        """The best of the rules that clearly beat choosing one model. The run's own wins a tie."""
        clear = [rule for rule in reversed(RULES) if self.methods[rule].gain_interval[0] > 0]
        gains = {rule: round(self.methods[rule].gain, 12) for rule in clear}
        if self.rule in gains and gains[self.rule] >= _TIED * max(gains.values()):
            return self.rule
        return max(gains, key=gains.__getitem__, default=None)

    @property
    def single(self) -> str:
        return self.one_model or ("sam" if self.cvm_model == MAJORITY else self.cvm_model)

    @property
    def advised(self) -> str:
        """A rule or a model. Predicting accepts either."""
        return self.clear_leader or self.single

    def threshold_of(self, referral: Referral) -> float | None:
        """What a run keeps of a referral, in the form that `Answers.referred` takes."""
        if referral.kept == 1:
            return None
        return referral.confidence if self.costs is None else referral.expected_cost

    def referral_at(self, threshold: float | None) -> Referral:
        """The one that is nearest to a run's threshold."""
        if threshold is None or len(self.referrals) == 1:
            return self.referrals[0]
        return min(self.referrals[1:], key=lambda r: abs((self.threshold_of(r) or 0) - threshold))

    def referral_keeping(self, share: float) -> Referral:
        return min(self.referrals, key=lambda referral: abs(referral.kept - share))

    def confusion_at(self, cut: Cut | None) -> list[list[int]]:
        """If the rows of this cut were flagged, and else as the rule answers by itself."""
        if cut is None or self.positive is None:
            return self.confusion
        rows = [sum(counts) for counts in self.confusion]
        caught = round(cut.caught * rows[self.positive])
        flagged = {self.positive: caught}
        flagged[1 - self.positive] = max(0, round(cut.flagged * sum(rows)) - caught)
        counts = [[rows[c] - flagged[c], flagged[c]] for c in (0, 1)]
        return counts if self.positive else [pair[::-1] for pair in counts]

    def cut_at(self, chance: float) -> Cut | None:
        return min(self.curve, key=lambda cut: abs(cut.threshold - chance), default=None)

    def cut_after(self, cut: Cut | None, step: int) -> Cut | None:
        """The next that flags more rows, or fewer. None is the rule's own, which is passed too."""
        assert self.positive is not None
        own = sum(counts[self.positive] for counts in self.confusion) / sum(
            map(sum, self.confusion)
        )
        stops = sorted([*self.curve, None], key=lambda stop: stop.flagged if stop else own)
        return stops[max(0, min(stops.index(cut) + step, len(stops) - 1))]

    def to_dict(self) -> dict[str, Any]:
        saved = asdict(replace(self, trials=None))
        del saved["trials"]
        return saved

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Comparison":
        parts: dict[str, Any] = {
            kind: {name: Score.from_dict(score) for name, score in saved.get(kind, {}).items()}
            for kind in ("methods", "models")
        }
        parts["referrals"] = [Referral(**referral) for referral in saved["referrals"]]
        parts["curve"] = [Cut(**cut) for cut in saved.get("curve", [])]
        return cls(**{**saved, **parts, "trials": None})
