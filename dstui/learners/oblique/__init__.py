"""The oblique tree. Saved runs name its class by this package's path."""

from dstui.learners.catalogue import CRITERIA
from dstui.learners.oblique.classifier import ObliqueTreeClassifier, compile_kernels

__all__ = ["CRITERIA", "ObliqueTreeClassifier", "compile_kernels"]
