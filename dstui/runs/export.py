"""An export: a predictor in a file of its own, with no row. docs/formats.md describes it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dstui.compare.results import Comparison
from dstui.errors import DstuiError, SettingError, listed
from dstui.insight.insight import Insight
from dstui.learners.pools import LearnerSpec
from dstui.learners.prepare import Preparation
from dstui.names import find_name
from dstui.predictor.predictor import Predictor
from dstui.runs.long_form import LongForm
from dstui.runs.models import scikit_learn_version
from dstui.selection.imported import ImportedModel
from dstui.store.archive import EXPORT, Archive, Packer, Unreadable, unpack, write_archive
from dstui.tables.schema import Schema
from dstui.words import flag

if TYPE_CHECKING:
    from dstui.classifier.estimator import DynamicSelectionClassifier

_PACKED = "policy", "poller", "names", "read", "ranges", "threshold", "cutoff", "promise"


@dataclass(frozen=True, eq=False)
class Export:
    """What `open_run` gives for a file that ``dstui export`` wrote.

    Attributes
    ----------
    classifier : DynamicSelectionClassifier
        It has ``predict``, ``predict_proba``, ``explain`` and, with prices, ``route``.
    """

    own: Predictor
    row_id: str | None
    long: LongForm | None
    warnings: list[str] = field(default_factory=list)
    insight = None

    def __repr__(self) -> str:
        return f"<Export that answers by {self.own.rule}>"

    def predictor(self, rule: str | None = None) -> Predictor:
        if rule and not find_name(rule, [self.own.rule]):
            raise DstuiError(
                f"This export answers only by {self.own.rule}. For {rule}, export the run again."
            )
        return self.own

    @cached_property
    def classifier(self) -> DynamicSelectionClassifier:
        from dstui.classifier.estimator import wrapped  # scikit-learn is slow to import

        return wrapped(self.own)


def check_exportable(
    predictor: Predictor, specs: Sequence[LearnerSpec], insight: Insight, scored: Comparison | None
) -> None:
    """A model from outside the catalogue may keep rows too, for all that is known of it."""
    history = insight.history
    barred = [j for j, spec in enumerate(specs) if spec.entry is None or spec.entry.keeps_rows]
    if not (needed := [specs[j].name for j in barred if j in predictor.heard]):
        return
    fault = f"An export holds no rows, but {listed(needed, 5)} may keep them, and would be asked."
    allowed = [j for j in range(len(history.names) - history.sam_member) if j not in barred]
    if not allowed:
        raise SettingError("{} Build with a {--pool} that has a model such as logistic.", fault)
    best = max(allowed, key=lambda j: (j == insight.best, history.totals[j]))
    name, gives_up = history.names[best], ""
    if scored and name in scored.models and scored.rule == predictor.rule:
        ours, theirs = scored.own_score, scored.models[name]
        gives_up = f" It gets {theirs.accuracy:.1%} right, against {ours.accuracy:.1%}."
        if scored.costs is not None:
            gives_up = f" Its mistakes cost {theirs.cost:.3g} a row, against {ours.cost:.3g}."
    words = "{} The best model that keeps none is {}.{} To export that, add {}."
    raise SettingError(words, fault, name, gives_up, flag("model", name))


def bare(predictor: Predictor) -> Predictor:
    """Without the models, columns and values that play no part in its answers."""
    policy, schema = predictor.policy.bare(), predictor.inputs
    heard = replace(predictor, policy=policy).heard
    models = [model if j in heard else None for j, model in enumerate(predictor.models)]
    everything = range(len(schema.names))
    read = {*policy.columns, *(i for m in models if m for i in m.columns or everything)}
    read |= {i for source in policy.sources for i in source.columns}
    told_apart = set(policy.values).union(
        *(model.values_read(predictor.preparation, schema) for model in models if model)
    )

    def kept(i: int, values: tuple[str, ...] | None) -> tuple[str, ...] | None:
        """A blank that is unique keeps the place of each value that is left out."""
        last = max((k for k in range(len(values or ())) if (i, k) in told_apart), default=0)
        return values and tuple(
            v if (i, k) in told_apart else f" {k}" for k, v in enumerate(values[: last + 1])
        )

    fitted_on = {i for m in models if m for i in m.columns or everything}
    return replace(
        predictor,
        policy=policy,
        models=models,
        read=tuple(sorted(read)),
        inputs=replace(schema, categories=tuple(map(kept, everything, schema.categories))),
        preparation=predictor.preparation.only(fitted_on),
        imported=tuple(replace(model, stated=None) for model in predictor.imported),
    )


def write_export(export: Export, path: str | Path) -> None:
    from dstui.store.model_files import model_member  # scikit-learn is slow to import

    predictor, packer, blobs = export.own, Packer(), dict[str, bytes]()
    for name, model in zip(predictor.names, predictor.models, strict=False):
        blobs |= model_member(name, model.plain) if model else {}
    document = {
        "rule": predictor.rule,
        "id": export.row_id,
        "long": packer.pack(export.long, "long"),
        "classes": predictor.classes.tolist(),
        "schema": predictor.inputs.to_dict(),
        "imported": [model.to_dict() for model in predictor.imported],
        "preparation": predictor.preparation.to_dict(),
        "models": [model is not None for model in predictor.models],
        "scikit_learn": scikit_learn_version(),
        **{name: packer.pack(getattr(predictor, name), name) for name in _PACKED},
    }
    write_archive(EXPORT, Archive(document, packer.arrays, blobs), path)


def read_export(archive: Archive) -> Export:
    document = archive.document
    packed = {name: unpack(document[name], archive.arrays) for name in _PACKED}
    pairs = zip(packed["names"], document["models"], strict=False)
    predictor = Predictor(
        rule=document["rule"],
        classes=np.array(document["classes"], dtype=object),
        inputs=Schema.from_dict(document["schema"]),
        preparation=Preparation.from_dict(document["preparation"]),
        models=[_model(name, archive) if is_kept else None for name, is_kept in pairs],
        imported=tuple(map(ImportedModel.from_dict, document["imported"])),
        **packed,
    )
    return Export(predictor, document["id"], unpack(document["long"], {}))


def _model(name: str, archive: Archive) -> Any:
    from dstui.store.model_files import stored_model

    version = archive.document["scikit_learn"]
    is_same = version == scikit_learn_version()
    try:
        model = stored_model(LearnerSpec(name, ""), archive.blobs, same_scikit_learn=is_same)
    except TypeError as error:
        raise Unreadable(
            f"The export's {name} needs scikit-learn {version}. Install that, or export again."
        ) from error
    assert model is not None
    return model
