"""A pretrained sentence encoder, run by ONNX Runtime. It is downloaded only on request."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from dstui.arrays import Floats
from dstui.errors import DstuiError, SettingError
from dstui.learners.vector_cache import VectorCache
from dstui.progress import Monitor, Progress
from dstui.settings import DEFAULT_ENCODER
from dstui.tables.coding import Coded
from dstui.tables.wording import quoted
from dstui.words import styled

_MODELS = "onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"
_TOKENIZER = "tokenizer.json"
_TOKENS, _WINDOWS = 254, 4
_PIECES_A_WORD = 2.0
_KEPT_TOGETHER = 500
FOLDER = "DSTUI_ENCODER"
"""The variable that names a folder with the encoder of a run, in place of where it was."""
_INSTALL = "Reading texts by an encoder needs the extra: pip install '.[text]' in dstui's folder."


@dataclass(frozen=True)
class Encoder:
    """A model on Hugging Face and its commit, or a folder and the digest of the model's `file`."""

    name: str
    revision: str
    file: str

    @classmethod
    def found(cls, asked: str | bool) -> "Encoder":
        name = DEFAULT_ENCODER if asked is True else str(asked)
        hub = _library("huggingface_hub")
        if (folder := Path(name).expanduser()).is_dir():
            file = next((own for own in _MODELS if (folder / own).is_file()), None)
            if file and (folder / _TOKENIZER).is_file():
                return cls(
                    str(folder.resolve()), sha256((folder / file).read_bytes()).hexdigest(), file
                )
            raise DstuiError(
                f"The folder {name} is no encoder. It needs {_TOKENIZER} and model.onnx."
            )
        try:
            revision = Path(hub.hf_hub_download(name, _TOKENIZER)).parent.name
            for file in _MODELS:
                with suppress(hub.errors.EntryNotFoundError):
                    hub.hf_hub_download(name, file, revision=revision)
                    return cls(name, revision, file)
        except Exception as error:
            raise SettingError(
                "The encoder {} could not be downloaded ({}). Check its name and the network, or "
                "give {--embed} a folder that has it.",
                name,
                type(error).__name__,
            ) from error
        raise SettingError("{} has no ONNX file. Give {--embed} a model that has one.", name)

    def encode(self, texts: Sequence[str] | Any) -> Floats:
        """Rows × dimensions, each of length 1."""
        vectors = {text: _vector(self, text) for text in dict.fromkeys([*texts, ""])}
        return np.array([vectors[text] for text in texts], np.float32).reshape(
            len(texts), len(vectors[""])
        )

    def _encode_once(self, texts: Any, monitor: Monitor) -> Floats:
        """The same, through the user's private cache, which holds digests and no text."""
        distinct, kept = list(dict.fromkeys(texts)), VectorCache(self.revision)
        with closing(kept):
            found = kept.get(distinct)
            lacking = [text for text in distinct if text not in found]
            for start in range(0, len(lacking), _KEPT_TOGETHER):
                monitor.report(Progress("Encode the texts", start, len(lacking)))
                new = {
                    text: _vector(self, text) for text in lacking[start : start + _KEPT_TOGETHER]
                }
                kept.put(new)
                found |= new
        return np.array([found[text] for text in texts], np.float32)

    def with_vectors(self, table: Coded, monitor: Monitor) -> Coded:
        vectors = {i: self._encode_once(texts, monitor) for i, texts in table.texts.items()}
        return replace(table, vectors=vectors)

    def warnings(self, column: str, texts: Any) -> list[str]:
        tokenizer, some = _loaded(self)[0], texts[:: len(texts) // 500 + 1].tolist()
        pieces = [len(tokenizer.encode(text).ids) - 2 for text in some]
        words = sum(len(text.split()) or 1 for text in some)
        found: list[str] = []
        if sum(pieces) > _PIECES_A_WORD * words and self.name == DEFAULT_ENCODER:
            found.append(
                styled(
                    "{} does not seem to be in English, which the encoder knows. Its words are "
                    "still read; or name a multilingual model with {--embed}.",
                    quoted(column),
                )
            )
        if max(pieces) > _WINDOWS * _TOKENS:
            found.append(
                f"The encoder reads only about the first 750 words of each {quoted(column)}."
            )
        return found


@lru_cache(maxsize=20_000)
def _vector(encoder: Encoder, text: str) -> Any:
    """One text at a time: in a batch, a quantised model's answer depends on the others."""
    tokenizer, session = _loaded(encoder)
    (first, *pieces, last), states = tokenizer.encode(text).ids, []
    for start in range(0, min(len(pieces), _WINDOWS * _TOKENS) or 1, _TOKENS):
        ids = np.array([[first, *pieces[start : start + _TOKENS], last]], np.int64)
        parts = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        feed = {own.name: parts.get(own.name, 0 * ids) for own in session.get_inputs()}
        states.append(np.atleast_2d(session.run(None, feed)[0][0]))
    mean = np.vstack(states).mean(axis=0)
    return (mean / np.linalg.norm(mean)).astype(np.float16)


@cache
def _loaded(encoder: Encoder) -> tuple[Any, Any]:
    runtime = _library("onnxruntime")
    model, vocabulary = _path(encoder, encoder.file), _path(encoder, _TOKENIZER)
    tokenizer = _library("tokenizers").Tokenizer.from_file(vocabulary)
    tokenizer.padding = tokenizer.truncation = None
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # sums must not depend on the cores
    return tokenizer.compile(), runtime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"]
    )


def _path(encoder: Encoder, file: str) -> str:
    is_folder = Path(encoder.name).is_absolute()
    if folder := os.environ.get(FOLDER) or (is_folder and encoder.name):
        path = Path(folder, file)
        is_theirs = is_folder and file == encoder.file and path.is_file()
        if path.is_file() and not (
            is_theirs and sha256(path.read_bytes()).hexdigest() != encoder.revision
        ):
            return str(path)
        raise DstuiError(
            f"The encoder in {folder} is missing or changed. Set {FOLDER} to a copy of it."
        )
    found = _library("huggingface_hub").try_to_load_from_cache(
        encoder.name, file, revision=encoder.revision
    )
    if isinstance(found, str):
        return found
    raise DstuiError(
        f"The encoder {encoder.name} is not on this machine. Get it with: hf download "
        f"{encoder.name} {_TOKENIZER} {encoder.file} --revision {encoder.revision}. Or set "
        f"{FOLDER} to its folder."
    )


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise DstuiError(_INSTALL) from error
