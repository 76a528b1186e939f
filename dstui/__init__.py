"""Which model to trust for which rows, and which columns are worth using."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dstui.api import build_run
    from dstui.classifier.estimator import DynamicSelectionClassifier
    from dstui.errors import DstuiError
    from dstui.label_api import label_rows
    from dstui.learners.oblique import ObliqueTreeClassifier
    from dstui.pbe.selector import BiasSelector
    from dstui.runs.run import open_run
    from dstui.tables.read import read_table

__all__ = [
    "BiasSelector",
    "DstuiError",
    "DynamicSelectionClassifier",
    "ObliqueTreeClassifier",
    "build_run",
    "label_rows",
    "open_run",
    "read_table",
]

# Resolved on first use, so that the app paints before scikit-learn loads.
_HOMES = {
    "BiasSelector": "dstui.pbe.selector",
    "DstuiError": "dstui.errors",
    "DynamicSelectionClassifier": "dstui.classifier.estimator",
    "ObliqueTreeClassifier": "dstui.learners.oblique",
    "build_run": "dstui.api",
    "label_rows": "dstui.label_api",
    "open_run": "dstui.runs.run",
    "read_table": "dstui.tables.read",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dstui' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
