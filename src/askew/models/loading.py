"""The models that askew can test."""

import os
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from askew.core.errors import InputError
from askew.data.vocabulary import read_vocabulary
from askew.models import python
from askew.models.chat import DEFAULT_PROMPT, Wording
from askew.models.contract import Model, ModelFunction
from askew.models.server.settings import Server
from askew.storage.cache import digest


def load_model(
    model: str | Path | ModelFunction,
    *,
    arguments: Mapping[str, Any] | None = None,
    vocabulary: str | Path | None = None,
    batch_size: int | None = None,
    prompt: str | None = None,
    system: str | None = None,
    scoring: Literal["sum", "mean"] | None = None,
    max_tokens: int | None = None,
    device: str | None = None,
    dtype: str | None = None,
    split_images: bool = False,
    plain_passes: bool = False,
    server: Server | None = None,
) -> Model:
    """Load `hf:NAME_OR_FOLDER`, `openai:NAME`, a model folder, `file.py:name`, `package.module:name` or a callable."""
    reload = partial(load_model, **locals())
    started = time.perf_counter()
    for option, count in (("--batch-size", batch_size), ("--max-tokens", max_tokens)):
        if count is not None and count < 1:
            raise InputError(f"{option} is at least 1, not {count}")
    if scoring not in (None, "sum", "mean"):
        raise InputError(f"--scoring is sum or mean, not {scoring}")
    for_python, for_server = {"--model-arg": arguments or None}, {"--base-url": server}
    for_chat = {"--prompt": prompt, "--system": system, "--scoring": scoring, "--max-tokens": max_tokens}
    for_hf = {"--device": device, "--dtype": dtype, "--split-images": split_images, "--plain-passes": plain_passes}
    wording = Wording(DEFAULT_PROMPT if prompt is None else prompt, system)

    model = str(model) if isinstance(model, Path) else model
    if not isinstance(model, str):
        _refuse("a callable", for_python, for_server, for_chat, for_hf)
        loaded = python.from_callable(model)
    elif model.startswith("hf:"):
        from askew.models.hf import loading as hf

        _refuse("hf: models", for_python, for_server)
        loaded = hf.load(
            model.removeprefix("hf:"),
            device=device or "auto",
            dtype=dtype or "float32",
            wording=wording,
            scoring=scoring or "sum",
            max_tokens=max_tokens or 64,
            split_images=split_images,
            fast=not plain_passes,
        )
    elif model.startswith("openai:"):
        from askew.models.server.model import load

        _refuse("openai: models", for_python, for_hf, {"--batch-size": batch_size})
        if server is None:
            raise InputError(f"{model} needs --base-url URL, such as https://api.openai.com/v1")
        name = model.removeprefix("openai:")
        loaded = load(name, server, wording=wording, scoring=scoring or "sum", max_tokens=max_tokens or 256)
    elif os.path.isdir(model):  # noqa: PTH112 - this does not raise on a name that is too long
        from askew.models import folder

        _refuse("a model folder", for_python, for_server, for_chat, for_hf | {"--device": None})
        loaded = folder.load(Path(model), device or "auto")
    elif ":" in model:
        _refuse("a Python model, which takes --model-arg NAME=VALUE", for_server, for_chat, for_hf)
        loaded = python.from_name(model, arguments or {})
    else:
        raise InputError(
            f"the model {model!r} should be hf:NAME, openai:NAME, file.py:name, package.module:name or a model folder"
        )

    words = None if vocabulary is None else read_vocabulary(Path(vocabulary))
    return replace(
        loaded,
        batch_size=batch_size or loaded.batch_size,
        settings={**loaded.settings, "vocabulary": words and digest(sorted(words))},
        vocabulary=words or loaded.vocabulary,
        pruner=loaded.pruner and loaded.pruner._replace(batch_size=batch_size or loaded.pruner.batch_size),
        chats=isinstance(model, str) and model.startswith(("hf:", "openai:")),
        device=device or "auto",
        reload=reload,
        load_seconds=time.perf_counter() - started,
    )


def _refuse(kind: str, *groups: Mapping[str, object]) -> None:
    for option, value in (pair for group in groups for pair in group.items()):
        if value is not None and value is not False:
            raise InputError(f"{option} does not apply to {kind}")
