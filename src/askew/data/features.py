"""Image features in HDF5, read a row at a time."""

import pickle
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NoReturn

import numpy as np
from pydantic import BaseModel

from askew.core.dialog import Features, ImageId
from askew.core.errors import InputError, describe
from askew.storage.formats import require_format

FORMAT = 1  # of the files that `askew features` writes


class FeatureKind(BaseModel, frozen=True):
    """What a file says of how its features were made. Those of two kinds cannot stand in for each other."""

    layout: Literal["fixed", "adaptive"]
    channels: int
    backbone: str | None = None

    def __str__(self) -> str:
        regions = "a fixed" if self.layout == "fixed" else "a varying"
        return f"{self.backbone or 'unnamed'} features of {self.channels} channels and {regions} number of regions"


class FeatureFile(Mapping[ImageId, Features]):
    """Either published layout.

    Fixed: `features` (images × regions × channels) with `image_id` or `image_ids`.
    Adaptive, as for SGL: `image_features` (all regions × channels) with each image's span of rows in `pos_boxes`.
    """

    def __init__(self, path: Path) -> None:
        import h5py

        self.path = path
        try:
            file = h5py.File(path, "r")
        except OSError as error:
            raise InputError(f"{path}: cannot be read as HDF5 ({describe(error)})") from error
        require_format(np.asarray(file.attrs.get("askew_format", FORMAT)).tolist(), FORMAT, path)
        self._spans = file["pos_boxes"][:].astype(np.int64) if "pos_boxes" in file and "features" not in file else None
        fixed, ids = self._spans is None, file.get("image_id", file.get("image_ids"))
        self._features = file.get("features" if fixed else "image_features")
        if self._features is None or (fixed and (ids is None or len(ids) != len(self._features))):
            raise InputError(
                f'{path}: needs the datasets "features" and "image_id", with a row each for an image, '
                'or "image_features" and "pos_boxes"'
            )
        rows = _pickled_rows(path) if ids is None else {name: row for row, name in enumerate(ids[:])}
        try:
            # The published validation file holds its ids as floats.
            self._rows = {_name(name): int(row) for name, row in rows.items()}
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{path}: its image ids should be whole numbers or text ({describe(error)})") from error
        if self._spans is not None and not all(0 <= row < len(self._spans) for row in self._rows.values()):
            raise InputError(f'{path}: its list of image ids points past the {len(self._spans):,} rows of "pos_boxes"')
        self.kind = FeatureKind(
            layout="fixed" if fixed else "adaptive",
            channels=self._features.shape[-1],
            backbone=str(file.attrs["backbone"]) if "backbone" in file.attrs else None,
        )

    def __getitem__(self, image_id: ImageId) -> Features:
        row = self._rows[str(image_id)]
        return np.asarray(self._features[row if self._spans is None else slice(*self._spans[row])], dtype=np.float32)

    def __contains__(self, image_id: object) -> bool:
        return str(image_id) in self._rows

    def __iter__(self) -> Iterator[ImageId]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __str__(self) -> str:
        return str(self.path)


def _name(image_id: Any) -> str:
    if isinstance(image_id, bytes):
        return image_id.decode()
    return image_id if isinstance(image_id, str) else str(int(image_id))


class _PlainUnpickler(pickle.Unpickler):
    """Without access to any class or function, a pickle can only build numbers, text and containers."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it would run {module}.{name}, and askew runs no such code")


def _pickled_rows(features: Path) -> dict[Any, Any]:
    path = features.with_name(f"{features.stem.removesuffix('_btmup_f')}_imgid2idx.pkl")
    try:
        with path.open("rb") as file:
            return dict(_PlainUnpickler(file, encoding="latin-1").load())
    except Exception as error:  # a damaged pickle raises many types
        raise InputError(f"{features} has its image ids in {path}, which cannot be read ({describe(error)})") from error
