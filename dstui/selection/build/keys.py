"""The names of a build's fits in the cache. A name covers all that the fit depends on."""

from dataclasses import asdict
from hashlib import sha256

import numpy as np
import sklearn

from dstui.folds import Folds
from dstui.learners.learner import Learner
from dstui.selection.build.training import Training
from dstui.workers.software import libraries, source_digest

_FITTING_CODE = ("learners", "selection/build", "tables", "folds.py")
# These hold help text. What they say of a learner is in its own key.
_DESCRIPTIONS = tuple(f"learners/{name}.py" for name in ("catalogue", "pools", "timing"))
_ONLY_FOR_USERS = {"title", "description", "parameters", "cost"}


def table_key(training: Training, seed: int) -> str:
    table = training.coded
    software = source_digest(_FITTING_CODE, _DESCRIPTIONS), libraries(), sklearn.get_config()
    digest = sha256(repr((table.schema, training.classes.tolist(), seed, software)).encode())
    digest.update(np.ascontiguousarray(table.values).data)
    digest.update(training.y.tobytes())
    for part in (training.groups, training.times):  # subsets are chosen with them
        digest.update(b"none" if part is None else part.tobytes())
    for text in table.texts.values():
        digest.update(repr(text.tolist()).encode())
    return digest.hexdigest()


def repeat_keys(folds: Folds) -> list[str]:
    shared = b""
    if folds.in_time:  # a fold then leaves out the groups that it is scored on
        shared = b"time" if folds.groups is None else folds.groups.tobytes()
    return [sha256(shared + of_row.tobytes()).hexdigest() for of_row in folds.of_row]


def learner_key(learner: Learner) -> str:
    entry = asdict(learner.spec.entry) if learner.spec.entry else {}
    making = {name: value for name, value in entry.items() if name not in _ONLY_FOR_USERS}
    choosing = source_digest(("pbe",)) if learner.chooser else None
    return repr((learner.fingerprint, making, choosing))
