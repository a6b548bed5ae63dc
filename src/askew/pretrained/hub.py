"""Loading pretrained models by name or from a folder, with errors that say what to do."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from askew.core.errors import InputError, describe
from askew.storage.cache import digest, file_digest

_helpers: dict[tuple[str, str, Any], tuple[Any, Any]] = {}


def _located(name: str) -> str:
    copies = os.environ.get("ASKEW_MODELS")
    return str(Path(copies, name)) if copies and Path(copies, name).is_dir() else name


def pretrained(load: Callable[..., Any], name: str, option: str | None = None, **arguments: Any) -> Any:
    """`load(name, **arguments)`; `option` is a flag by which the user could name a local copy instead."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        return load(_located(name), **arguments)
    except Exception as error:  # the hub's clients raise many unrelated types
        advice = f"put a copy in $ASKEW_MODELS/{name}" + (f" or give {option}" if option else "")
        raise InputError(f"cannot load {name} ({describe(error)}). Without a network, {advice}") from error


def helper(name: str, head: str, device: str, option: str | None = None) -> tuple[Any, Any]:
    """A helper model's tokenizer and network, loaded once a process. `head` is as in AutoModelFor..."""
    import torch
    import transformers

    key = name, head, choose_device(device)
    if key not in _helpers:
        tokenizer = pretrained(transformers.AutoTokenizer.from_pretrained, name, option)
        load = getattr(transformers, f"AutoModelFor{head}").from_pretrained
        _helpers[key] = tokenizer, pretrained(load, name, option, dtype=torch.float32).to(key[2]).eval()
    return _helpers[key]


def identity(name: str) -> str:
    """Tells two versions of a model apart, once it is loaded: by a folder's content or the hub's revision."""
    from huggingface_hub import try_to_load_from_cache

    folder = Path(_located(name))
    if folder.is_dir():
        return digest({file.name: file_digest(file) for file in folder.iterdir() if file.is_file()})
    config = try_to_load_from_cache(name, "config.json")
    return f"{name}@{Path(config).parent.name}" if isinstance(config, str) else name


def choose_device(name: str) -> Any:
    import torch

    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"--device {name} cannot be used here ({describe(error)})") from error
