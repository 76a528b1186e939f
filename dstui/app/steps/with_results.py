"""The steps that show results. Importing this loads the whole engine, so a job does it."""

from dstui.app.steps.compare.step import CompareStep
from dstui.app.steps.explore.step import ExploreStep
from dstui.app.steps.label.step import LabelStep
from dstui.app.steps.predict.step import PredictStep

STEPS_WITH_RESULTS = (LabelStep, ExploreStep, CompareStep, PredictStep)
