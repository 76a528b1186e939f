"""A run's fitted models. In a file they are only a cache: what cannot be loaded is fitted again."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dstui.errors import DstuiError, listed
from dstui.learners.pools import PYTHON_OBJECT, LearnerSpec
from dstui.learners.prepare import Preparation
from dstui.log import record
from dstui.plan import Plan
from dstui.runs.dataset import Dataset
from dstui.selection.build.training import Training
from dstui.store.archive import VERSION
from dstui.workers.base import Failure

# These load scikit-learn, which reporting on a run never needs. Methods import them on first use.
if TYPE_CHECKING:
    from dstui.learners.learner import Learner
    from dstui.learners.model import Model
    from dstui.selection.build.fitting import FitJob

_TRIAL_ROWS = 20


def scikit_learn_version() -> str:
    import sklearn

    return str(sklearn.__version__)


@dataclass(frozen=True, eq=False)
class FittedModels:
    learners: list[Learner]
    preparation: Preparation
    models: list[Model]


@dataclass(eq=False)
class ModelCache:
    """`blobs` are members of the run's file, as written under `version` of scikit-learn.

    `preparation` is as it was stored. `built_in` is the format of the release that
    fitted them, whose learners a refit must use.
    """

    specs: tuple[LearnerSpec, ...]
    fitted: FittedModels | None = None
    blobs: dict[str, bytes] = field(default_factory=dict)
    preparation: dict[str, Any] | None = None
    version: str = field(default_factory=scikit_learn_version)
    built_in: int = VERSION
    trust: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, fitted: FittedModels) -> ModelCache:
        return cls(tuple(learner.spec for learner in fitted.learners), fitted, trust=True)

    def check_trust(self) -> None:
        foreign = [f"'{spec.name}' ({spec.kind})" for spec in self.specs if spec.entry is None]
        if foreign and not self.trust:
            raise DstuiError(
                f"This run uses {listed(foreign)}, from outside the catalogue, and loading that "
                "runs code that the file names. If you trust the file, pass --trust "
                "(trust=True in Python)."
            )

    def load(self, dataset: Dataset, plan: Plan) -> FittedModels:
        from dstui.selection.build.fitting import FitJob

        if self.fitted is None:
            self.check_trust()
            training, preparation = dataset.training.teaching, self._preparation()
            learners = [self._learner(j, dataset, plan) for j in range(len(self.specs))]
            job = FitJob(training, learners, None, plan.build.seed, preparation)
            cached = [self._cached(j, training, preparation) for j in range(len(learners))]
            models = [
                model or self._mended(_refitted(job, j), training, preparation)
                for j, model in enumerate(cached)
            ]
            if stale := [spec.name for spec, m in zip(self.specs, cached, strict=True) if not m]:
                self._say_refitted(stale)
                self.blobs, self.version = {}, scikit_learn_version()
            self.fitted = FittedModels(learners, preparation, models)
        return self.fitted

    def preparation_dict(self) -> dict[str, Any]:
        return self._preparation().to_dict()

    def _preparation(self) -> Preparation:
        if self.fitted:
            return self.fitted.preparation
        assert self.preparation is not None
        return Preparation.from_dict(self.preparation)

    def dump(self) -> dict[str, bytes]:
        from dstui.store.model_files import dumped

        if self.fitted and not self.blobs:
            pairs = zip(self.fitted.learners, self.fitted.models, strict=True)
            self.blobs = {name: blob for pair in pairs for name, blob in dumped(*pair).items()}
        return self.blobs

    def _learner(self, j: int, dataset: Dataset, plan: Plan) -> Learner:
        from dstui.runs.learner_columns import chooser_for
        from dstui.store.model_files import stored_learner
        from dstui.store.old.learners import released_learner

        spec = self.specs[j]
        member = stored_learner(spec, self.blobs) if spec.kind == PYTHON_OBJECT else spec
        return released_learner(
            self.built_in, member, len(dataset.lines), chooser_for(dataset, plan)
        )

    def _cached(self, j: int, training: Training, preparation: Preparation) -> Model | None:
        from dstui.store.model_files import stored_model

        same = self.version == scikit_learn_version()
        try:
            if model := stored_model(self.specs[j], self.blobs, same_scikit_learn=same):
                self._mended(model, training, preparation)
                model.ask(training.inputs(slice(_TRIAL_ROWS), preparation), len(training.classes))
        except Exception as error:
            if same:
                record(f"{self.specs[j].name} could not be loaded from the run", error)
            return None
        return model

    def _mended(self, model: Model, training: Training, preparation: Preparation) -> Model:
        from dstui.store.old.learners import mend_model

        return mend_model(self.built_in, model, lambda: training.inputs(slice(None), preparation))

    def _say_refitted(self, names: list[str]) -> None:
        cause = "could not be loaded from the run"
        if self.version != scikit_learn_version():
            cause = f"came from scikit-learn {self.version}, not {scikit_learn_version()}"
        note = f"Refitted {listed(names)}, which {cause}. Answers may differ slightly."
        self.notes.append(note)
        warnings.warn(note, stacklevel=5)


def _refitted(job: FitJob, j: int) -> Model:
    from dstui.selection.build.fitting import FINAL, Fit

    result = job(Fit(FINAL, 0, j))
    if isinstance(result, Failure):
        what = f"{job.learners[j].name} could not be refitted: {result.reason}."
        raise DstuiError(f"{what} Build the run again. {record(what, result.details)}".rstrip())
    assert result.model is not None
    return result.model
