"""A run's fitted models. In a file they are only a cache: what cannot be loaded is fitted again."""

import warnings
from dataclasses import dataclass, field
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np
import sklearn

from dstui.errors import DstuiError, listed
from dstui.learners.catalogue import CATALOGUE
from dstui.learners.learner import Learner
from dstui.learners.model import Model
from dstui.learners.pools import PYTHON_OBJECT, LearnerSpec
from dstui.learners.prepare import Inputs, Preparation
from dstui.plan import Plan
from dstui.runs.dataset import Dataset
from dstui.runs.learner_columns import chooser_for
from dstui.selection.build.fitting import FINAL, Fit, FitJob
from dstui.settings import EDITION
from dstui.workers.base import Failure

_TRIAL_ROWS = 20

ALLOWED_TYPES = [
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
    *(entry.path for entry in CATALOGUE.values()),
]
"""Beyond what skops trusts by itself: scikit-learn's estimators, arrays and plain values."""


@dataclass(frozen=True, eq=False)
class FittedModels:
    learners: list[Learner]
    preparation: Preparation
    models: list[Model]


@dataclass(eq=False)
class ModelCache:
    """`blobs` are skops files by name, as written by `version` of scikit-learn.

    `preparation` is as it was stored. The first `edition` stored none, and learns its own again.
    """

    specs: tuple[LearnerSpec, ...]
    fitted: FittedModels | None = None
    blobs: dict[str, bytes] = field(default_factory=dict)
    preparation: dict[str, Any] | None = None
    version: str = sklearn.__version__
    edition: int = EDITION
    trust: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, fitted: FittedModels) -> "ModelCache":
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
        if self.fitted is None:
            self.check_trust()
            training, preparation = dataset.training, self._preparation(dataset)
            learners = [self._learner(j, dataset, plan) for j in range(len(self.specs))]
            job = FitJob(training, learners, None, plan.build.seed, preparation)
            trial = training.inputs(slice(_TRIAL_ROWS), preparation)
            cached = [self._cached(j, trial, len(training.classes)) for j in range(len(learners))]
            models = [model or _refitted(job, j) for j, model in enumerate(cached)]
            if stale := [spec.name for spec, m in zip(self.specs, cached, strict=True) if not m]:
                self._say_refitted(stale)
                self.blobs, self.version = {}, sklearn.__version__
            self.fitted = FittedModels(learners, preparation, models)
        return self.fitted

    def preparation_dict(self, dataset: Dataset) -> dict[str, Any]:
        return self._preparation(dataset).to_dict()

    def _preparation(self, dataset: Dataset) -> Preparation:
        if self.fitted:
            return self.fitted.preparation
        if self.preparation is None:
            return Preparation(dataset.training.coded)
        return Preparation.from_dict(self.preparation)

    def dump(self) -> dict[str, bytes]:
        if self.fitted and not self.blobs:
            blobs = {}
            for j, (learner, model) in enumerate(
                zip(self.fitted.learners, self.fitted.models, strict=True)
            ):
                if self.specs[j].kind == PYTHON_OBJECT:
                    if (unfitted := _dumped(learner.estimator)) is None:
                        raise DstuiError(
                            f"Learner '{learner.name}' cannot be stored without pickle. "
                            "Name its class in a pool file instead."
                        )
                    blobs[f"learner-{j}"] = unfitted
                parts = [model.estimator, model.view, model.columns, model.positions]
                if blob := _dumped([*parts, model.targets.tolist()]):
                    blobs[f"model-{j}"] = blob
            self.blobs = blobs
        return self.blobs

    def _learner(self, j: int, dataset: Dataset, plan: Plan) -> Learner:
        spec, n_rows, chooser = self.specs[j], len(dataset.lines), chooser_for(dataset, plan)
        if spec.kind != PYTHON_OBJECT:
            return Learner.made(spec, n_rows, chooser)
        try:
            estimator = _loaded(self.blobs[f"learner-{j}"], anything=True)
        except Exception as error:
            raise DstuiError(
                f"Learner '{spec.name}' cannot be loaded ({error}). Install its package, in the "
                "version that the run was saved with."
            ) from error
        return Learner.made(Learner(spec, estimator), n_rows, chooser)

    def _cached(self, j: int, trial: Inputs, n_classes: int) -> Model | None:
        if self.version != sklearn.__version__:
            return None
        try:
            blob, foreign = self.blobs[f"model-{j}"], self.specs[j].entry is None
            estimator, view, columns, positions, targets = _loaded(blob, anything=foreign)
            model = Model(estimator, view, columns, np.array(targets), positions)
            model.ask(trial, n_classes)
        except Exception:
            return None
        return model

    def _say_refitted(self, names: list[str]) -> None:
        cause = "could not be loaded from the run"
        if self.version != sklearn.__version__:
            cause = f"came from scikit-learn {self.version}, not {sklearn.__version__}"
        note = f"Refitted {listed(names)}, which {cause}. Answers may differ slightly."
        self.notes.append(note)
        warnings.warn(note, stacklevel=5)


def _refitted(job: FitJob, j: int) -> Model:
    result = job(Fit(FINAL, 0, j))
    if isinstance(result, Failure):
        raise DstuiError(
            f"{job.learners[j].name} could not be refitted: {result.reason}. Build the run again."
        )
    assert result.model is not None
    return result.model


def _dumped(value: Any) -> bytes | None:
    import skops.io  # slow to import

    try:
        return bytes(skops.io.dumps(value, compression=ZIP_DEFLATED, compresslevel=1))
    except Exception:
        return None


def _loaded(blob: bytes, *, anything: bool) -> Any:
    import skops.io

    trusted = skops.io.get_untrusted_types(data=blob) if anything else ALLOWED_TYPES
    return skops.io.loads(blob, trusted=trusted)
