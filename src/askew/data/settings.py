"""The options of a data file, which `load` takes by the same names."""

from pathlib import Path
from typing import Annotated

from askew.core.options import Help, Settings


class DataSettings(Settings):
    """A study file gives each path among these from its own folder."""

    heading = "Data"

    dense: Annotated[Path | None, Help("Dense annotations, for NDCG.", "FILE")] = None
    images: Annotated[Path | None, Help("The folder of photos.", "DIR")] = None
    features: Annotated[Path | None, Help("Image features in HDF5.", "FILE")] = None
