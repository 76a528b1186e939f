"""A learner that is ready to be fitted, made from a pool's plain data."""

import ast
import inspect
import os
import sys
import sysconfig
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sklearn.base import is_regressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from dstui.arrays import Integers
from dstui.errors import DstuiError
from dstui.learners.pools import PYTHON_OBJECT, LearnerSpec, find_pool
from dstui.stakes import Stakes
from dstui.tables.coding import Coded


def outside_code(kind: type) -> list[tuple[str, int, int]]:
    """The files that a user's class is, or may be, made of, with when each was last changed.

    A module can be imported while a fit runs, so imports are read from the source. Installed
    packages count by their first file, which an upgrade replaces.
    """
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    waiting, stamps = [base.__module__ for base in kind.__mro__], {}
    while waiting:
        module = _found_module(waiting.pop())
        if module is None or not module.has_location or (path := str(module.origin)) in stamps:
            continue
        with suppress(OSError, SyntaxError, ValueError):
            status = os.stat(path)
            stamps[path] = status.st_mtime_ns, status.st_size
            if not path.startswith(installed) and not module.name.startswith("dstui."):
                waiting += _imports(Path(path).read_bytes(), module.parent or "")
    return [(path, *stamp) for path, stamp in sorted(stamps.items())]


def _found_module(name: str) -> ModuleSpec | None:
    """Nothing is imported to find it, so a user's code does not run."""
    found = None
    for depth in range(1, name.count(".") + 2):
        within = found.submodule_search_locations if found else None
        if found and within is None:
            return None
        part = ".".join(name.split(".")[:depth])
        found = getattr(sys.modules.get(part), "__spec__", None) or PathFinder.find_spec(
            part, within
        )
        if found is None:
            return None
    return found


def _imports(source: bytes, package: str) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = (
                package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            )
            module = ".".join(filter(None, [*parents, node.module]))
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names + [name.rpartition(".")[0] for name in names if "." in name]


Chooser = Callable[[Coded, Integers, Stakes], list[tuple[int, ...]]]
"""From training rows to column subsets, best first."""


@dataclass(frozen=True, eq=False)
class Learner:
    """An unfitted estimator, with the spec that it was made from or a bare one that names it.

    `asked` is that spec before its defaults were filled in for a table of `n_rows`.
    """

    spec: LearnerSpec
    estimator: Any
    chooser: Chooser | None = None
    own_view: str | None = None
    asked: LearnerSpec | None = None
    n_rows: int = 0

    @classmethod
    def given(cls, name: str, estimator: Any) -> "Learner":
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")) or (
            hasattr(estimator, "__sklearn_tags__") and _is_regressor(estimator)
        ):
            raise DstuiError(
                f"Learner '{name}' is not a classifier. Give one with fit and predict."
            )
        return cls(LearnerSpec(name, PYTHON_OBJECT), estimator)

    @classmethod
    def made(
        cls,
        member: "LearnerSpec | Learner",
        n_rows: int,
        chooser: Chooser | None = None,
    ) -> "Learner":
        """Imports the class that a spec names, so the spec must be one that the user trusts."""
        if isinstance(member, Learner):
            chooser = (member.chooser or chooser) if member.spec.subset else member.chooser
            return replace(member, chooser=chooser)
        spec = member.sized(n_rows)
        if spec.subset and chooser is None:
            raise DstuiError(
                f"Learner '{spec.name}' takes a ranked subset. Use build_run, or put a "
                "BiasSelector before it in a Pipeline."
            )
        if entry := spec.entry:
            estimator = resolve_name(entry.path)(**entry.fixed, **spec.params)
        else:
            estimator = cls.given(spec.name, _imported(spec)).estimator
        return cls(spec, estimator, chooser if spec.subset else None, asked=member, n_rows=n_rows)

    @property
    def can_grow(self) -> bool:
        return self.asked is not None and self.asked.can_grow(self.n_rows)

    def grown(self, n_rows: int | None = None) -> "Learner":
        """With the fuller defaults for its table, or for `n_rows`. What the user set stays."""
        if self.asked is None or self.asked.entry is None:
            return self
        sized = self.asked.sized(n_rows or self.n_rows, grown=True)
        spec = replace(self.spec, params=sized.params, max_rows=sized.max_rows)
        return Learner.made(spec, self.n_rows, self.chooser)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def view(self) -> str:
        """The form of the columns that it takes. Some bring their own preparation, or had one."""
        if self.own_view:
            return self.own_view
        if entry := self.spec.entry:
            return entry.view
        return "raw" if isinstance(self.estimator, FrozenEstimator | Pipeline) else "prepared"

    @property
    def takes_labels(self) -> bool:
        """Others get classes numbered from 0, which is faster and all that XGBoost accepts."""
        naming_classes = self.spec.params.keys() & {"class_weight", "constant"}
        return self.spec.kind == PYTHON_OBJECT or bool(naming_classes)

    @property
    def fingerprint(self) -> str:
        """Changes with anything that could change a fit, the user's own code included."""
        code = [] if self.spec.entry else outside_code(type(self.estimator))
        return repr((self.spec, self.chooser, code))


def pool_members(learners: Any) -> tuple[Sequence[LearnerSpec | Learner], int | None]:
    """What Python's `learners` option stands for, and the repeats that its pool asks for."""
    if isinstance(learners, str | os.PathLike):
        pool = find_pool(os.fspath(learners))
        return pool.learners, pool.n_repeats
    if isinstance(learners, list | tuple):
        if all(isinstance(item, Learner) for item in learners):
            return learners, None
        if all(isinstance(item, list | tuple) and len(item) == 2 for item in learners):
            return [Learner.given(str(name), estimator) for name, estimator in learners], None
    raise DstuiError("learners is not a pool. Give a pool's name or a list of (name, estimator).")


def _is_regressor(estimator: Any) -> bool:
    try:
        return bool(is_regressor(estimator))
    except (AttributeError, TypeError):  # a class written before scikit-learn had tags
        return False


def _imported(spec: LearnerSpec) -> Any:
    if spec.kind == PYTHON_OBJECT:
        raise DstuiError(
            f"Learner '{spec.name}' was passed from Python as an object. Build it from Python, or "
            "name its class in a pool file."
        )
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        factory = resolve_name(spec.kind)
    except (Exception, SystemExit) as error:
        raise DstuiError(
            f"Learner '{spec.name}': cannot import {spec.kind} ({error}). "
            "Check the spelling, and that its package is installed."
        ) from error
    if not (inspect.isclass(factory) and hasattr(factory, "fit")):
        raise DstuiError(
            f"Learner '{spec.name}': {spec.kind} is not a classifier's class. Name one."
        )
    try:
        return factory(**spec.params)
    except (Exception, SystemExit) as error:
        raise DstuiError(f"Learner '{spec.name}': {error}. Check its params.") from error
