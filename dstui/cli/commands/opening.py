"""What the commands that take a saved run share."""

from argparse import Namespace
from typing import Any

from dstui.cli.parser import given_settings
from dstui.errors import SettingError
from dstui.predictor.predictor import Predictor
from dstui.runs.dataset import model_named
from dstui.runs.export import Export
from dstui.runs.predictions.files import NewAnswers
from dstui.runs.run import Run
from dstui.settings import RUN_SUFFIX
from dstui.words import flag


def as_asked(run: Any, args: Namespace) -> tuple[Any, str | None]:
    """With the route of --spend, and the name that --rule or --model gives."""
    given = {
        n: value for n, value in given_settings(args).items() if n in ("spend", "rule", "model")
    }
    if len(given) > 1:
        raise SettingError("Both {} and {} say who decides. Leave out one.", *map(flag, given))
    if isinstance(run, Export):
        if "spend" in given:
            raise SettingError("An export has one route. Export the run again with that {--spend}.")
        return run, given.get("rule") or given.get("model")
    if "spend" in given:
        return run.spending(None if given["spend"] == "auto" else given["spend"]), None
    return run, model_named(given["model"], run.history.names) if "model" in given else given.get(
        "rule"
    )


def new_answers(run: Run | Export, predictor: Predictor, args: Namespace) -> NewAnswers:
    given = given_settings(args)
    return NewAnswers(
        predictor.intake, given.get("predictions", ()), given.get("id") or run.row_id, run.long
    )


def with_suffix(output: str) -> str:
    return output if output in (None, "-") or output.endswith(RUN_SUFFIX) else output + RUN_SUFFIX
