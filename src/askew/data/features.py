"""Image features in HDF5, read a row at a time."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from askew.dialog import Features, ImageId
from askew.errors import InputError, describe


class FeatureFile(Mapping[ImageId, Features]):
    """`features` (images × regions × channels) with `image_id` or `image_ids`, as published for VisDial."""

    def __init__(self, path: Path) -> None:
        import h5py

        self.path = path
        try:
            file = h5py.File(path, "r")
        except OSError as error:
            raise InputError(f"{path}: cannot be read as HDF5 ({describe(error)})") from error
        ids = file.get("image_id", file.get("image_ids"))
        if ids is None or "features" not in file or len(ids) != len(file["features"]):
            raise InputError(f'{path}: needs the datasets "features" and "image_id", with a row each for an image')
        self._features = file["features"]
        # The published validation file holds its ids as floats.
        self._rows = {i.decode() if isinstance(i, bytes) else str(int(i)): row for row, i in enumerate(ids[:])}

    def __getitem__(self, image_id: ImageId) -> Features:
        return np.asarray(self._features[self._rows[str(image_id)]], dtype=np.float32)

    def __iter__(self) -> Iterator[ImageId]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __str__(self) -> str:
        return str(self.path)
