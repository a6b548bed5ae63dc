"""Loading pretrained models by name or from a folder, with errors that say what to do."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from askew.cache import digest, file_digest
from askew.errors import InputError, describe


def pretrained(load: Callable[..., Any], name: str, option: str, **arguments: Any) -> Any:
    """`load(name, **arguments)`; `option` is how the user would name a local copy instead."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        return load(name, **arguments)
    except Exception as error:  # the hub's clients raise many unrelated types
        raise InputError(
            f"cannot load {name} ({describe(error)}). Without a network, give a local folder: {option}"
        ) from error


def identity(name: str) -> str:
    """Tells two versions of a model apart, once it is loaded: by a folder's content or the hub's revision."""
    from huggingface_hub import try_to_load_from_cache

    folder = Path(name)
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
