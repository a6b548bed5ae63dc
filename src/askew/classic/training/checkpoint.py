"""How far a training has got, in one file that is replaced whole."""

from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from torch import Tensor

from askew.classic.folder import FORMAT, write_tensors
from askew.core.errors import InputError, describe


class Position(BaseModel):
    """Of the next step."""

    format: int = FORMAT
    stage: int = 0
    epoch: int = 0
    step: int = 0
    best: float | None = None  # the stage's best validation figure
    losses: list[float] = []  # of the epoch so far
    epochs: list[dict[str, Any]] = []  # what each finished one measured
    seconds: float = 0


Weights = dict[str, Tensor]


def save(path: Path, position: Position, weights: Weights, best: Weights, optimiser: torch.optim.Optimizer) -> None:
    moments = {f"{n}.{name}": t for n, state in optimiser.state_dict()["state"].items() for name, t in state.items()}
    parts = {"weights": weights, "best": best, "moments": moments}
    tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
    write_tensors(path, tensors, {"position": position.model_dump_json()})


def load(path: Path) -> tuple[Position, Weights, Weights, dict[int, Weights]]:
    """With the weights, the best weights and the optimiser's state."""
    parts: dict[str, Weights] = {"weights": {}, "best": {}, "moments": {}}
    try:
        with safe_open(path, "pt") as file:
            position = Position.model_validate_json(file.metadata()["position"])
            for key in file.keys():  # noqa: SIM118 - it is no dictionary
                part, _, name = key.partition("/")
                parts[part][name] = file.get_tensor(key)
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is damaged ({describe(error)}); delete it to train from the start") from error
    moments: dict[int, Weights] = {}
    for key, tensor in parts["moments"].items():
        number, _, name = key.partition(".")
        moments.setdefault(int(number), {})[name] = tensor
    return position, parts["weights"], parts["best"], moments
