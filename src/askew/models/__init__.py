"""The models that askew can test."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from askew.cache import digest
from askew.data.vocabulary import read_vocabulary
from askew.errors import InputError
from askew.models import python
from askew.models.chat import DEFAULT_PROMPT
from askew.models.contract import Model, ModelFunction


def load_model(
    model: str | ModelFunction,
    *,
    arguments: Mapping[str, Any] | None = None,
    vocabulary: str | Path | None = None,
    batch_size: int | None = None,
    device: str | None = None,
    dtype: str | None = None,
    prompt: str | None = None,
    scoring: Literal["sum", "mean"] | None = None,
    split_images: bool = False,
    plain_passes: bool = False,
) -> Model:
    """Load `hf:NAME_OR_FOLDER`, `file.py:name` or `package.module:name`, or wrap a callable."""
    if batch_size is not None and batch_size < 1:
        raise InputError(f"--batch-size is at least 1, not {batch_size}")
    started = time.perf_counter()
    hf_only = {
        "--device": device,
        "--dtype": dtype,
        "--prompt": prompt,
        "--scoring": scoring,
        "--split-images": split_images or None,
        "--plain-passes": plain_passes or None,
    }
    if not isinstance(model, str):
        _refuse("a callable", {"arguments": arguments or None, **hf_only})
        loaded = python.from_callable(model)
    elif model.startswith("hf:"):
        from askew.models import hf

        _refuse("hf: models", {"--model-arg": arguments or None})
        loaded = hf.load(
            model.removeprefix("hf:"),
            device=device or "auto",
            dtype=dtype or "float32",
            prompt=DEFAULT_PROMPT if prompt is None else prompt,
            scoring=scoring or "sum",
            split_images=split_images,
            fast=not plain_passes,
        )
    elif ":" in model:
        _refuse("a Python model, which takes --model-arg NAME=VALUE", hf_only)
        loaded = python.from_name(model, arguments or {})
    else:
        raise InputError(f"the model {model!r} should be hf:NAME_OR_FOLDER, file.py:name or package.module:name")
    words = None if vocabulary is None else read_vocabulary(Path(vocabulary))
    settings = {**loaded.settings, "vocabulary": words and digest(sorted(words))}
    loaded = replace(loaded, settings=settings, vocabulary=words or loaded.vocabulary)
    return replace(loaded, batch_size=batch_size or loaded.batch_size, load_seconds=time.perf_counter() - started)


def _refuse(kind: str, options: Mapping[str, object]) -> None:
    for option, value in options.items():
        if value is not None:
            raise InputError(f"{option} does not apply to {kind}")
