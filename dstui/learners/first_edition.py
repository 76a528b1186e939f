"""The learners of release 0.1, with which the runs that it saved are fitted again.

Such a run lists all of its learners' parameters, so no default of today's reaches it.
"""

from dataclasses import replace

from dstui.learners.catalogue import Entry

PATHS = {
    "random_forest": "sklearn.ensemble.RandomForestClassifier",
    "extra_trees": "sklearn.ensemble.ExtraTreesClassifier",
    "boosting": "sklearn.ensemble.HistGradientBoostingClassifier",
    "neural_network": "sklearn.neural_network.MLPClassifier",
}
_FIXED = {"neural_network": {"tol": 0.001}}
_CODED = {"vdm_neighbours", "rule_list", "class_mixture"}


def released_entry(kind: str, entry: Entry) -> Entry:
    return replace(
        entry,
        path=PATHS.get(kind, entry.path),
        fixed=_FIXED.get(kind, {}) if kind in PATHS else entry.fixed,
        view="coded" if kind in _CODED else "prepared",
    )
