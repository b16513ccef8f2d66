"""A sentence-embedding model, run by ONNX Runtime."""

from __future__ import annotations

import importlib.util
import logging
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..common.extras import optional
from ..errors import BadArgument, BadFile, FabulogError
from ..text import brief, clipped

MODEL = "Xenova/all-MiniLM-L6-v2"
SETTING, EXTRA = "FABULOG_EMBEDDINGS", "embeddings"
_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MOST_TOKENS, _BATCH = 256, 32
_SURROGATE = re.compile("[\ud800-\udfff]")
_LOG = logging.getLogger("fabulog.search")


class Embedder:
    """A model that gives a text's meaning as a vector. Pass it as `embed=`.

    `model` is a name on the Hugging Face Hub, which is fetched once, or a folder. Either holds
    `tokenizer.json` and `onnx/model.onnx`; a folder may have `model.onnx` at its top. A text's
    vector is the mean of its first 256 tokens'. It needs the `embeddings` extra.
    """

    def __init__(self, model: str | os.PathLike[str] = MODEL) -> None:
        if not isinstance(model, str | os.PathLike):
            raise BadArgument(f"model is a folder or a name, such as {MODEL}; got {brief(model)}.")
        runtime, tokenizers = optional("onnxruntime", EXTRA), optional("tokenizers", EXTRA)
        weights, tokenizer = _files(model)
        options = runtime.SessionOptions()
        options.log_severity_level = 4  # its errors are raised as well
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            stats = [(str(file.resolve()), file.stat()) for file in (weights, tokenizer)]
            self.identity = repr([(name, s.st_size, s.st_mtime_ns) for name, s in stats])
            settings = tokenizers.Tokenizer.from_file(str(tokenizer))
            settings.padding, settings.truncation = None, tokenizers.Truncation(_MOST_TOKENS)
            self._tokenizer = settings.compile()
            self._session = runtime.InferenceSession(
                str(weights), options, providers=["CPUExecutionProvider"]
            )
            self("a trial")
        except Exception as error:  # neither library has a class for its errors
            raise BadFile(
                f"Cannot run the embedding model {model}: {clipped(str(error), 200)}. It needs "
                f"{_TOKENIZER} and {_WEIGHTS}, from a sentence-transformers model."
            ) from None

    def __call__(self, text: str) -> Any:
        return self.many([text])[0]

    def many(self, texts: Sequence[str]) -> list[Any]:
        """The vector of each text, of length 1."""
        tokens = [self._tokenizer.encode(_SURROGATE.sub(" ", text)).ids for text in texts]
        by_length = defaultdict(list)  # such batches need no padding
        for position, ids in enumerate(tokens):
            by_length[len(ids)].append(position)
        vectors: dict[int, Any] = {}
        for positions in by_length.values():
            for start in range(0, len(positions), _BATCH):
                batch = positions[start : start + _BATCH]
                vectors |= dict(zip(batch, self._run([tokens[at] for at in batch]), strict=True))
        return [vectors[position] for position in range(len(texts))]

    def _run(self, tokens: list[list[int]]) -> Any:
        ids = np.array(tokens, np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        output = self._session.run(None, inputs)[0]
        pooled = output.mean(axis=1) if output.ndim == 3 else output
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


def _files(model: str | os.PathLike[str]) -> tuple[Path, Path]:
    folder = Path(os.path.expanduser(model))
    if os.path.isdir(folder):
        top = folder / "model.onnx"
        return top if top.is_file() else folder / _WEIGHTS, folder / _TOKENIZER
    if not (isinstance(model, str) and _HUB_NAME.fullmatch(model)):
        raise BadFile(f"There is no folder {model}. Name a model's folder, or one such as {MODEL}.")
    hub, names = optional("huggingface_hub", EXTRA), (_WEIGHTS, _TOKENIZER)
    try:
        paths = [hub.try_to_load_from_cache(model, name) for name in names]
        if not all(isinstance(path, str) for path in paths):
            _LOG.warning(
                "Fetching the embedding model %s from the Hugging Face Hub, once. No text of yours "
                "is sent. To search by words alone, set %s=off.",
                model,
                SETTING,
            )
            paths = [hub.hf_hub_download(model, name) for name in names]
    except Exception as error:  # the hub's own, and those of whichever HTTP library it uses
        raise BadFile(
            f"Cannot fetch the embedding model {model} ({type(error).__name__}). Check the name "
            f"and the connection, or set {SETTING} to a model's folder, or to off."
        ) from None
    return Path(paths[0]), Path(paths[1])


def default_embedder() -> Embedder | None:
    """The model that the environment names, or else the usual one if the extra is installed."""
    return _chosen(os.environ.get(SETTING, ""))


@cache
def _chosen(setting: str) -> Embedder | None:
    if setting:
        return None if setting.lower() == "off" else Embedder(setting)
    try:
        return Embedder() if all(map(importlib.util.find_spec, _LIBRARIES)) else None
    except FabulogError as error:  # nobody asked for it by name, so the search goes on
        _LOG.warning("Searching by words alone. %s", error)
        return None
