"""Making a feature file from photos, with a pretrained backbone."""

import math
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch
import transformers

from askew.core.errors import InputError, describe
from askew.data.features import FORMAT
from askew.data.photos import open_photo
from askew.pretrained.hub import choose_device, identity, pretrained
from askew.storage.files import replaced

SIDE, BATCH = 224, 16


def write_features(
    photos: Mapping[str, Path], out: Path, backbone: str, grid: int, device: str, progress: Callable[[int, int], None]
) -> None:
    """The regions are the cells of a grid over the whole photo, which is squeezed into a square."""
    processor = pretrained(transformers.AutoImageProcessor.from_pretrained, backbone, "--backbone FOLDER")
    network = pretrained(transformers.AutoModel.from_pretrained, backbone, "--backbone FOLDER", dtype=torch.float32)
    network = getattr(network, "vision_model", network).to(choose_device(device)).eval()
    paths = iter(photos.values())
    with replaced(out) as partial, h5py.File(partial, "w") as file:
        file.attrs.update(askew_format=FORMAT, backbone=f"{identity(backbone)} ({grid} × {grid})")
        file["image_id"] = np.array(list(photos), dtype=h5py.string_dtype())
        for start in range(0, len(photos), BATCH):
            squares = np.array([open_photo(path, 4 * SIDE).resize((SIDE, SIDE)) for path in islice(paths, BATCH)])
            try:
                pixels = (squares / 255 - processor.image_mean) / processor.image_std
                regions = _regions(network, torch.tensor(pixels).permute(0, 3, 1, 2), grid)
            except (AttributeError, TypeError, ValueError, RuntimeError) as error:
                raise InputError(f"{backbone} gives no grid of features for a photo ({describe(error)})") from error
            file.require_dataset("features", (len(photos), *regions.shape[1:]), "float32")
            file["features"][start : start + len(regions)] = regions.cpu().numpy()
            progress(start + len(regions), len(photos))


@torch.inference_mode()
def _regions(network: Any, pixels: torch.Tensor, grid: int) -> torch.Tensor:
    """Photos × regions × channels"""
    states = network(pixel_values=pixels.float().to(next(network.parameters()))).last_hidden_state
    if states.dim() == 3:  # a transformer: the patches come last, after the class token and any registers
        side = math.isqrt(states.shape[1])
        states = states[:, -side * side :].transpose(1, 2).unflatten(2, (side, side))
    # On the CPU, as MPS refuses a grid that does not divide the side.
    return torch.nn.functional.adaptive_avg_pool2d(states.cpu(), grid).flatten(2).transpose(1, 2)
