"""scikit-learn's simple models as dstui's own, which answer sooner and outlast its versions."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from dstui.arrays import Floats
from dstui.learners.forests import RandomForest
from dstui.learners.logistic import Logistic
from dstui.learners.numeric_classifier import NumericClassifier


class Gaussians(NumericClassifier):
    """A fitted naive Bayes: for each class, its log prior and a bell curve on each column."""

    means_: Floats
    variances_: Floats
    offsets_: Floats

    def predict_proba(self, X: Any) -> Floats:
        X = self._checked_rows(X, dtype=float)
        pairs = zip(self.means_, self.variances_, strict=True)
        distances = np.array([(X - mean) ** 2 @ (1 / variance) for mean, variance in pairs])
        return np.asarray(softmax(self.offsets_ - distances.T / 2, axis=1))


def plain_form(fitted: Any) -> Any:
    """Any other model stays as it is."""
    plain: NumericClassifier
    if type(fitted) is DecisionTreeClassifier and fitted.n_classes_ > 1:
        plain = RandomForest().of_trees([fitted.tree_], fitted.n_classes_)
    elif type(fitted) is LinearDiscriminantAnalysis:
        plain, unscored = Logistic(), len(fitted.classes_) - len(fitted.coef_)
        plain.coef_ = np.pad(fitted.coef_, [(unscored, 0), (0, 0)])
        plain.intercept_ = np.pad(fitted.intercept_, (unscored, 0))
    elif type(fitted) is GaussianNB:
        plain = Gaussians()
        plain.means_, plain.variances_ = fitted.theta_, fitted.var_
        plain.offsets_ = np.log(fitted.class_prior_) - np.log(fitted.var_).sum(axis=1) / 2
    else:
        return fitted
    plain.classes_, plain.n_features_in_ = fitted.classes_, fitted.n_features_in_
    return plain
